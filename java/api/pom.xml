<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>worldkeep</groupId>
    <artifactId>worldkeep-parent</artifactId>
    <version>1.1.0</version>
  </parent>
  <artifactId>worldkeep-api</artifactId>
  <description>The messages and stubs that are generated from the .proto files.</description>

  <dependencies>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf</artifactId>
      <version>${grpc.version}</version>
      <exclusions>
        <exclusion>
          <groupId>com.google.api.grpc</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>${guava.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.geronimo.specs</groupId>
      <artifactId>geronimo-annotation_1.3_spec</artifactId>
      <version>${annotations.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${project.build.directory}/stubs</sourceDirectory>
    <!-- The files import each other by this path. -->
    <resources>
      <resource>
        <directory>${checkout}/proto</directory>
        <targetPath>worldkeep/proto</targetPath>
        <includes>
          <include>*.proto</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.self="override">
            <arg>-proc:none</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>debian</id>
      <activation>
        <property>
          <name>debian</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>${antrun.version}</version>
            <executions>
              <execution>
                <phase>generate-sources</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <property name="stubs" value="${project.build.sourceDirectory}"/>
                    <dependset>
                      <srcfileset dir="${checkout}/proto" includes="*.proto"/>
                      <targetfileset dir="${project.build.directory}" includes="stubs/**"/>
                    </dependset>
                    <mkdir dir="${stubs}"/>
                    <apply executable="protoc" dest="${stubs}" parallel="true" relative="true"
                        skipemptyfilesets="true" failonerror="true">
                      <arg value="--proto_path=worldkeep/proto=${checkout}/proto"/>
                      <arg value="--plugin=protoc-gen-grpc=/usr/bin/grpc_java_plugin"/>
                      <arg value="--java_out=${stubs}"/>
                      <arg value="--grpc_out=${stubs}"/>
                      <srcfile prefix="worldkeep/proto/"/>
                      <fileset dir="${checkout}/proto" includes="*.proto"/>
                      <mergemapper to="worldkeep/v1/WorldkeepProto.java"/>
                    </apply>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>elsewhere</id>
      <activation>
        <property>
          <name>!debian</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>kr.motd.maven</groupId>
            <artifactId>os-maven-plugin</artifactId>
            <version>1.7.1</version>
            <executions>
              <execution>
                <phase>initialize</phase>
                <goals>
                  <goal>detect</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.xolstice.maven.plugins</groupId>
            <artifactId>protobuf-maven-plugin</artifactId>
            <version>0.6.1</version>
            <executions>
              <execution>
                <phase>process-resources</phase>
                <goals>
                  <goal>compile</goal>
                  <goal>compile-custom</goal>
                </goals>
                <configuration>
                  <protoSourceRoot>${project.build.outputDirectory}</protoSourceRoot>
                  <attachProtoSources>false</attachProtoSources>
                  <protocArtifact>com.google.protobuf:protoc:${protobuf.version}:exe:${os.detected.classifier}</protocArtifact>
                  <pluginId>grpc-java</pluginId>
                  <pluginArtifact>io.grpc:protoc-gen-grpc-java:${grpc.version}:exe:${os.detected.classifier}</pluginArtifact>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
