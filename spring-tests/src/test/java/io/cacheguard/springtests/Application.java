package io.cacheguard.springtests;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;

/** What a node is made of, apart from the starter. Each has {@link Shops} and the few auto-configurations that caching needs. */
final class Application {

    final List<Class<?>> sources;
    final List<Class<?>> autoConfigurations = new ArrayList<>(List.of(
            AopAutoConfiguration.class,
            CacheAutoConfiguration.class,
            DataRedisAutoConfiguration.class,
            DataSourceTransactionManagerAutoConfiguration.class,
            TransactionAutoConfiguration.class));
    final Map<String, Object> properties = new HashMap<>(Map.of(
            "spring.application.name", "shop",
            // Boot would prefer the JCache provider that comes with Redisson.
            "spring.cache.type", "redis",
            // A busy machine must not look like an outage.
            "cacheguard.backend-timeout", "20s"));
    final Map<String, Object> secondNodeProperties = new HashMap<>();
    boolean proxied;
    boolean immediateWrites;

    private Application(List<Class<?>> sources) {
        this.sources = sources;
    }

    static Application of(Class<?>... sources) {
        return new Application(List.of(sources));
    }

    Application with(String property, String value) {
        properties.put(property, value);
        return this;
    }

    Application withAutoConfiguration(Class<?> type) {
        autoConfigurations.add(type);
        return this;
    }

    /** Makes the second node another service that shares the caches. */
    Application withSecondNodeNamed(String name) {
        secondNodeProperties.put("spring.application.name", name);
        return this;
    }

    /** Makes the nodes reach Redis through {@link Fleet#link}. */
    Application behindProxy() {
        proxied = true;
        return this;
    }

    /** Makes Spring's writer wait for Redis on nodes with the starter too, for caches that the starter leaves to Spring. */
    Application withImmediateWrites() {
        immediateWrites = true;
        return this;
    }

    Comparison compared() {
        return new Comparison(this);
    }
}
