package com.example.shops;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;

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

    /** Boot prefers Caffeine to its simple cache wherever it finds it, so the library carries a copy under another name. */
    @Test
    void anApplicationOnBootsSimpleCacheStaysOnIt() {
        assertThat(jars("caffeine")).isEmpty();
        new ApplicationContextRunner()
                .withUserConfiguration(Caching.class)
                .withConfiguration(AutoConfigurations.of(CacheAutoConfiguration.class))
                .run(context ->
                        assertThat(context).getBean(CacheManager.class).isInstanceOf(ConcurrentMapCacheManager.class));
    }

    @EnableCaching
    static class Caching {}

    private List<String> jars(String names) {
        return classPath.stream()
                .map(entry -> new File(entry).getName())
                .filter(Pattern.compile(names).asPredicate())
                .toList();
    }
}
