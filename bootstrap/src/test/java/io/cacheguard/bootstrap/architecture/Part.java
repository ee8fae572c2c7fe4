package io.cacheguard.bootstrap.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.lang.ArchRule;
import java.util.List;
import java.util.stream.Stream;

/**
 * A row of the module table.
 *
 * @param folder the Maven module that holds the part
 * @param root the package that holds all its classes
 * @param allowed the packages that it may use, besides its own, the JDK's and JSpecify's
 */
record Part(String folder, String root, List<String> allowed) {

    /** Where Caffeine is in the packaged jars. */
    private static final String SHADED = "io.cacheguard.shaded";

    static final Part DOMAIN = of("domain", "domain");
    static final Part APPLICATION = of(
            "application",
            "application",
            DOMAIN.root,
            "com.github.benmanes.caffeine",
            SHADED,
            "com.google.common",
            "tools.jackson",
            "com.fasterxml.jackson.annotation",
            "org.objenesis",
            "io.github.resilience4j.circuitbreaker",
            "io.github.resilience4j.ratelimiter",
            "org.slf4j");
    static final Part LOCAL =
            of("adapters-local", "adapters.local", DOMAIN.root, "com.github.benmanes.caffeine", SHADED);
    static final Part REDIS = of(
            "adapters-redis",
            "adapters.redis",
            DOMAIN.root,
            "org.springframework.data.redis",
            "org.springframework.beans",
            "org.springframework.core",
            "org.springframework.dao",
            "org.springframework.scheduling.concurrent",
            "org.springframework.util",
            "io.lettuce",
            "redis.clients.jedis",
            "org.apache.commons.pool2",
            "org.redisson",
            "io.netty",
            "org.slf4j");
    /** It takes its connection settings from Spring's Lettuce factory. */
    static final Part REDISSON = of(
            "adapters-redis",
            "adapters.redisson",
            DOMAIN.root,
            "org.redisson",
            "org.springframework.data.redis",
            "org.springframework.beans",
            "io.lettuce",
            "io.netty",
            "org.slf4j");

    static final Part ZOOKEEPER = of(
            "adapters-zookeeper",
            "adapters.zookeeper",
            DOMAIN.root,
            "org.apache.curator",
            "org.apache.zookeeper",
            "org.slf4j");
    static final Part JPA = of(
            "adapters-jpa",
            "adapters.jpa",
            DOMAIN.root,
            "jakarta.persistence",
            "org.hibernate",
            "javax.sql",
            "org.springframework.dao",
            "org.springframework.jdbc",
            "org.springframework.orm",
            "org.springframework.transaction",
            "org.springframework.util");
    static final Part STARTER = of(
            "spring-boot-starter",
            "spring",
            DOMAIN.root,
            APPLICATION.root,
            "io.cacheguard.adapters",
            "org.springframework",
            "io.lettuce",
            "org.redisson",
            "org.apache.curator",
            "javax.sql",
            "jakarta.persistence",
            "jakarta.servlet",
            "org.hibernate",
            "org.aopalliance",
            "reactor.core",
            "reactor.util.context",
            "org.reactivestreams",
            "com.github.benmanes.caffeine",
            SHADED,
            "com.zaxxer.hikari",
            "io.micrometer",
            "org.slf4j");
    static final Part BOOTSTRAP = of(
            "bootstrap",
            "bootstrap",
            DOMAIN.root,
            APPLICATION.root,
            "io.cacheguard.adapters",
            STARTER.root,
            "org.springframework",
            "jakarta.persistence",
            "jakarta.servlet",
            "com.zaxxer.hikari",
            "org.apache.catalina",
            "org.apache.tomcat",
            "org.apache.commons.logging",
            "tools.jackson",
            "org.mapstruct",
            "org.springdoc",
            "io.swagger.v3");
    static final Part TESTKIT = of("testkit", "testkit", DOMAIN.root, "org.junit", "org.assertj", "org.awaitility");

    static final List<Part> ALL =
            List.of(DOMAIN, APPLICATION, LOCAL, REDIS, REDISSON, ZOOKEEPER, JPA, STARTER, BOOTSTRAP, TESTKIT);

    private static Part of(String folder, String subpackage, String... allowed) {
        return new Part(folder, "io.cacheguard." + subpackage, List.of(allowed));
    }

    String packages() {
        return root + "..";
    }

    ArchRule allowList() {
        String[] packages = Stream.concat(Stream.of(root, "java", "javax.net", "org.jspecify"), allowed.stream())
                .map(name -> name + "..")
                .toArray(String[]::new);
        return classes()
                .that()
                .resideInAPackage(packages())
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages);
    }

    @Override
    public String toString() {
        return root;
    }
}
