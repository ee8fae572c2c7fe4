package com.example.shops;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What the starter brings into an application that asks for nothing else. */
final class DependenciesTest {

    private final List<String> classPath =
            List.of(System.getProperty("java.class.path").split(File.pathSeparator));

    @Test
    void thereIsARedisClientButNoZooKeeperRedissonDatabaseOrWebServer() {
        assertThat(jars("lettuce")).isNotEmpty();
        assertThat(
                        jars(
                                "zookeeper|curator|redisson|hibernate|persistence-api|jpa|jdbc|tomcat|jetty|reactor-netty|servlet|spring-web"))
                .isEmpty();
    }

    private List<String> jars(String names) {
        return classPath.stream()
                .map(entry -> new File(entry).getName())
                .filter(Pattern.compile(names).asPredicate())
                .toList();
    }
}
