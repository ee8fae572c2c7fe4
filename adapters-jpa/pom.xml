<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cacheguard</groupId>
    <artifactId>cacheguard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cacheguard-adapters-jpa</artifactId>
  <name>CacheGuard JPA Adapters</name>
  <description>Loaders and invalidation on commit for JPA entities, and the outbox on plain JDBC.</description>

  <properties>
    <java.module.name>io.cacheguard.adapters.jpa</java.module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-domain</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
    </dependency>
    <!-- The outbox works without these three. -->
    <dependency>
      <groupId>jakarta.persistence</groupId>
      <artifactId>jakarta.persistence-api</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-orm</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-jcache</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>jcache</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cacheguard</groupId>
      <artifactId>cacheguard-testkit</artifactId>
      <scope>test</scope>
    </dependency>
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
  </dependencies>
</project>
