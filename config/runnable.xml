<?xml version="1.0" encoding="UTF-8"?>
<!-- The command and its libraries in one jar, for "java -jar" on any system. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>all</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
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
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
