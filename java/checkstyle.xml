<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="LineLength">
    <property name="max" value="100"/>
  </module>
  <!-- The client is a library, so all that it offers has Javadoc. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="MissingJavadoc"/>
    <property name="files" value="^(?!.*java/client/src/)"/>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="checks" value="IllegalImport"/>
    <property name="files" value="hytale-stand-in/|hytale/plugin/|tests/java/"/>
  </module>
  <module name="TreeWalker">
    <module name="IllegalImport">
      <property name="illegalPkgs" value="com.hypixel, worldkeep.hytale.plugin, worldkeep.standin"/>
    </module>
    <module name="MissingJavadocMethod"/>
    <module name="MissingJavadocType"/>
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>
    <module name="OneTopLevelClass"/>
    <module name="OuterTypeFilename"/>
    <module name="NeedBraces"/>
    <module name="LeftCurly"/>
    <module name="RightCurly"/>
    <module name="OneStatementPerLine"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="ArrayTypeStyle"/>
    <module name="ModifierOrder"/>
    <module name="MissingSwitchDefault"/>
    <module name="FallThrough"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="UpperEll"/>
    <module name="GenericWhitespace"/>
    <module name="MethodParamPad"/>
    <module name="NoWhitespaceBefore"/>
    <module name="WhitespaceAfter"/>
    <module name="OverloadMethodsDeclarationOrder"/>
    <module name="PackageName"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ConstantName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="InvalidJavadocPosition"/>
    <module name="SummaryJavadoc"/>
  </module>
</module>
