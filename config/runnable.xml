<?xml version="1.0" encoding="UTF-8"?>
<!-- The command and its libraries in one jar, for "java -jar" on any system. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>all</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>config/THIRD-PARTY.txt</source>
      <outputDirectory>META-INF/third-party</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/third-party</directory>
      <outputDirectory>META-INF/third-party</outputDirectory>
      <includes>
        <include>*/*</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <unpack>true</unpack>
      <includes>
        <include>dev.reprise:reprise</include>
        <include>com.google.guava:guava</include>
        <include>com.google.guava:failureaccess</include>
        <include>org.jspecify:jspecify</include>
        <include>com.google.errorprone:error_prone_annotations</include>
        <include>info.picocli:picocli</include>
        <include>org.hdrhistogram:HdrHistogram</include>
        <include>org.openucx:jucx</include>
      </includes>
      <unpackOptions>
        <excludes>
          <exclude>**/module-info.class</exclude>
          <!-- Here they would pass for Reprise's, and overwrite each other. They are in META-INF/third-party. -->
          <exclude>META-INF/LICENSE*</exclude>
          <exclude>META-INF/NOTICE*</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
