<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cacheguard</groupId>
    <artifactId>cacheguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cacheguard-domain</artifactId>
  <name>CacheGuard Domain</name>
  <description>The CacheGuard port and the SPIs behind it, in plain Java.</description>

  <properties>
    <java.module.name>io.cacheguard.domain</java.module.name>
  </properties>
</project>
