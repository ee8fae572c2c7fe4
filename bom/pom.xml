<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of Spring Boot and other libraries would reach whoever imports it. -->
  <groupId>io.cacheguard</groupId>
  <artifactId>cacheguard-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>CacheGuard BOM</name>
  <description>The versions of CacheGuard's own artifacts, and of nothing else.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-domain</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-application</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-adapters-local</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-adapters-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-adapters-zookeeper</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-adapters-jpa</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cacheguard</groupId>
        <artifactId>cacheguard-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- So that `mvn spotless:check` finds its plugin in every module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
