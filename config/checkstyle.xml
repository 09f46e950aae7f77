<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's business. These are the rules that it cannot see. -->
<module name="Checker">
  <property name="fileExtensions" value="java"/>
  <module name="FileLength">
    <property name="max" value="600"/>
  </module>
  <module name="LineLength">
    <property name="max" value="120"/>
    <property name="ignorePattern" value="^import |https?://"/>
  </module>
  <module name="SuppressWarningsFilter"/>

  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>
    <module name="OuterTypeFilename"/>
    <module name="OneTopLevelClass"/>
    <module name="NeedBraces"/>
    <module name="EmptyStatement"/>
    <module name="OneStatementPerLine"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="ArrayTypeStyle"/>
    <module name="UpperEll"/>
    <module name="ModifierOrder"/>
    <module name="EqualsHashCode"/>
    <module name="CovariantEquals"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="FallThrough"/>
    <module name="DefaultComesLast"/>
    <module name="NoFinalizer"/>
    <module name="PackageName"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="LocalFinalVariableName"/>
    <module name="RecordComponentName"/>
    <module name="InvalidJavadocPosition"/>
    <module name="MissingOverride"/>
    <module name="IllegalImport">
      <property name="illegalPkgs" value="sun, jdk.internal"/>
    </module>
    <module name="EmptyCatchBlock"/>
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>

    <module name="MissingJavadocType">
      <property name="id" value="apiJavadoc"/>
    </module>
    <module name="MissingJavadocMethod">
      <property name="id" value="apiJavadoc"/>
    </module>
  </module>

  <!-- The names of mpiJava are what programs call. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="MethodName|TypeName|MemberName|ParameterName"/>
    <property name="files" value="/src/main/java/mpi/"/>
  </module>

  <!-- Reflection and other languages find a member only in the public class that declares it. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="FileLength"/>
    <property name="files" value="/src/main/java/(mpi/(Comm|MPI|Win)|dev/reprise/api/Collective)\.java"/>
  </module>

  <!-- Only the public API must have Javadoc. -->
  <module name="SuppressionSingleFilter">
    <property name="id" value="apiJavadoc"/>
    <property name="files" value="/dev/reprise/(internal|cli)/|/src/(test|jmh)/|/examples/"/>
  </module>
</module>
