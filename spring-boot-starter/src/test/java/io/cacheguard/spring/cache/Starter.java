package io.cacheguard.spring.cache;

import io.cacheguard.spring.Applications;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.RedisServer;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;

/** The applications that these tests start from. */
final class Starter {
    @EnableCaching
    static class Annotated {}

    /** Counts its calls, and returns what it was given. */
    static class Echo {
        private final AtomicInteger calls = new AtomicInteger();

        @Cacheable(cacheNames = "echoes", key = "#key")
        public Object of(Object key, Object value) {
            calls.incrementAndGet();
            return value;
        }

        public int calls() {
            return calls.get();
        }
    }

    private Starter() {}

    /** The type is named, since Boot would prefer the JCache provider that Redisson brings to this class path. */
    static ApplicationContextRunner caching(ApplicationContextRunner application) {
        return application
                .withConfiguration(
                        AutoConfigurations.of(CacheGuardCachingAutoConfiguration.class, CacheAutoConfiguration.class))
                .withPropertyValues(
                        "spring.cache.type=redis",
                        "cacheguard.backend-timeout=20s",
                        "cacheguard.packages=io.cacheguard.spring");
    }

    /** Boot makes its Redis manager, and the guard keeps the entries in this process. Nothing listens on the manager's port. */
    static ApplicationContextRunner local() {
        return localWithoutEnableCaching().withUserConfiguration(Annotated.class);
    }

    static ApplicationContextRunner localWithoutEnableCaching() {
        return caching(Applications.LOCAL)
                .withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class))
                .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + Ports.free());
    }

    static ApplicationContextRunner on(RedisServer redis) {
        return caching(Applications.on(redis)).withUserConfiguration(Annotated.class);
    }

    static Cache cache(ApplicationContext context, String name) {
        return context.getBean(CacheManager.class).getCache(name);
    }
}
