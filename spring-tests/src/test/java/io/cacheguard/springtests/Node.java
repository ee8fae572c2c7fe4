package io.cacheguard.springtests;

import static java.util.stream.Collectors.joining;

import io.lettuce.core.resource.ClientResources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** One running instance of an {@link Application}, with or without the starter's auto-configurations. */
final class Node implements AutoCloseable {

    private static final ClientResources LETTUCE_THREADS = ClientResources.create();

    static {
        // Nodes start at the same time, and each would reset the logging of all.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableCaching
    @Import(Shops.class)
    static class Caching {
        @Bean
        RedisCacheManagerBuilderCustomizer writer(Writers writers, RedisConnectionFactory connections) {
            return builder -> {
                if (writers != Writers.DEFAULT) {
                    builder.cacheWriter(writers.on(connections));
                }
            };
        }
    }

    private final ConfigurableApplicationContext context;
    private final boolean hasStarter;

    private Node(ConfigurableApplicationContext context, boolean hasStarter) {
        this.context = context;
        this.hasStarter = hasStarter;
    }

    static Node start(Application application, boolean starter, Map<String, Object> properties, List<Object> beans) {
        Writers writers =
                !starter ? Writers.PLAIN_SPRING : application.immediateWrites ? Writers.IMMEDIATE : Writers.DEFAULT;
        Map<String, Object> settings = new HashMap<>(properties);
        settings.put("spring.autoconfigure.exclude", unwanted(application, starter));
        // Ahead of the environment's variables, which may name another Redis.
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("node", settings));

        SpringApplication boot =
                new SpringApplication(Stream.concat(application.sources.stream(), Stream.of(Caching.class))
                        .toArray(Class<?>[]::new));
        boot.setEnvironment(environment);
        boot.setWebApplicationType(WebApplicationType.NONE);
        boot.setBannerMode(Banner.Mode.OFF);
        boot.setLogStartupInfo(false);
        boot.setRegisterShutdownHook(false);
        boot.addInitializers(context -> Stream.concat(beans.stream(), Stream.of(writers, LETTUCE_THREADS))
                .forEach(bean -> context.getBeanFactory()
                        .registerSingleton(bean.getClass().getName(), bean)));
        return new Node(boot.run(), starter);
    }

    private static String unwanted(Application application, boolean starter) {
        List<String> wanted =
                application.autoConfigurations.stream().map(Class::getName).toList();
        return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("io.cacheguard.") ? !starter : !wanted.contains(name))
                .collect(joining(","));
    }

    boolean hasStarter() {
        return hasStarter;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    <T> T bean(String name, Class<T> type) {
        return context.getBean(name, type);
    }

    Shops shops() {
        return bean(Shops.class);
    }

    Cache cache(String name) {
        return bean(CacheManager.class).getCache(name);
    }

    /** Returns what {@link Cache#get(Object)} finds, or {@code miss}. */
    Object cached(String cache, Object key) {
        Cache.ValueWrapper found = cache(cache).get(key);
        return found == null ? "miss" : found.get();
    }

    StringRedisTemplate redis() {
        return bean(StringRedisTemplate.class);
    }

    /** Reads the row through a {@code @Cacheable} method. */
    String read(Row row) {
        return shops().find(row.id(), row::read);
    }

    /** Writes the row through a {@code @CacheEvict} method. */
    void update(Row row, String value) {
        shops().update(row.id(), () -> row.write(value));
    }

    /** Writes the row through a {@code @CachePut} method. */
    void save(Row row, String value) {
        shops().save(row.id(), () -> row.write(value));
    }

    /** Runs the work in a new transaction, which suspends any other. */
    void transaction(Ending ending, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(bean(PlatformTransactionManager.class));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        template.executeWithoutResult(status -> {
            work.run();
            if (ending == Ending.ROLLBACK) {
                status.setRollbackOnly();
            }
        });
    }

    @Override
    public void close() {
        context.close();
    }
}
