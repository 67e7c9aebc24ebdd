<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>worldkeep</groupId>
    <artifactId>worldkeep-parent</artifactId>
    <version>1.1.0</version>
    <relativePath>../../java</relativePath>
  </parent>
  <artifactId>worldkeep-tests</artifactId>

  <dependencies>
    <dependency>
      <groupId>worldkeep</groupId>
      <artifactId>worldkeep-hytale</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>worldkeep</groupId>
      <artifactId>hytale-stand-in</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-engine</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-params</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>.</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <trimStackTrace>false</trimStackTrace>
          <systemPropertyVariables>
            <worldkeep.checkout>${checkout}</worldkeep.checkout>
            <worldkeep.client>${output}/worldkeep-client/worldkeep-client-${project.version}-all.jar</worldkeep.client>
            <worldkeep.plugin>${output}/worldkeep-hytale/worldkeep-hytale-${project.version}-all.jar</worldkeep.plugin>
          </systemPropertyVariables>
          <properties>
            <!-- The tests mostly wait. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.timeout.default = 3m
              junit.jupiter.execution.timeout.thread.mode.default = separate_thread
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
