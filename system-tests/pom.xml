<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cacheguard</groupId>
    <artifactId>cacheguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cacheguard-system-tests</artifactId>
  <description>Tests over several nodes and processes, on real servers.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-application</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-adapters-local</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-adapters-redis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-adapters-zookeeper</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
