<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cacheguard</groupId>
    <artifactId>cacheguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cacheguard-adapters-zookeeper</artifactId>
  <name>CacheGuard ZooKeeper Adapter</name>
  <description>The ZooKeeper lock, on Curator.</description>

  <properties>
    <java.module.name>io.cacheguard.adapters.zookeeper</java.module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-domain</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-recipes</artifactId>
    </dependency>
    <!-- Named here, so that users get the version that is tested and not Curator's older one. -->
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
