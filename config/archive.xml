<?xml version="1.0" encoding="UTF-8"?>
<!-- The archive that runs anywhere with a JDK 25, with no Maven and no checkout. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.build.directory}/${project.build.finalName}.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>config/THIRD-PARTY.txt</source>
      <outputDirectory>third-party</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/third-party</directory>
      <outputDirectory>third-party</outputDirectory>
      <includes>
        <include>*/*</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>bin</directory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <includes>
        <include>README.md</include>
        <include>LICENSE*</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>schedules/**</include>
      </includes>
      <excludes>
        <exclude>**/target/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
