package io.cacheguard.system.annotations;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** A Spring Boot application in this JVM that has the starter and knows nothing of it. */
final class Instance implements AutoCloseable {
    @EnableCaching
    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class WithoutDatabase {}

    @EnableCaching
    @EnableAutoConfiguration
    static class WithDatabase {}

    final FaultProxy redisLink;
    /** How often it has found that Redis has lost its data. */
    final AtomicInteger losses = new AtomicInteger();

    private final ConfigurableApplicationContext context;

    Instance(Class<?> configuration, Class<?> service, RedisServer redis, String... properties) {
        redisLink = FaultProxy.to(redis.port());
        context = new SpringApplicationBuilder(configuration)
                .resourceLoader(new DefaultResourceLoader(service.getClassLoader()))
                .initializers((GenericApplicationContext starting) -> starting.registerBean(service))
                .initializers(starting -> starting.getBeanFactory().registerSingleton("losses", (CacheListener)
                        event -> {
                            if (event instanceof CacheEvent.CopiesDropped) {
                                losses.incrementAndGet();
                            }
                        }))
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .run(Stream.concat(
                                Stream.of(
                                        "spring.cache.type=redis",
                                        "spring.data.jpa.repositories.enabled=false",
                                        "spring.data.redis.host=127.0.0.1",
                                        "spring.data.redis.port=" + redisLink.port()),
                                Stream.of(properties))
                        .map("--"::concat)
                        .toArray(String[]::new));
    }

    /** On a busy machine, a timeout would count as an outage and cost a load. */
    static Instance patient(Class<?> service, RedisServer redis, String name, String... properties) {
        return new Instance(
                WithoutDatabase.class,
                service,
                redis,
                Stream.concat(
                                Stream.of("spring.application.name=" + name, "cacheguard.backend-timeout=20s"),
                                Stream.of(properties))
                        .toArray(String[]::new));
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public void close() {
        context.close();
        redisLink.close();
    }
}
