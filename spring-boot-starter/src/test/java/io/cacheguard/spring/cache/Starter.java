package io.cacheguard.spring.cache;

import io.cacheguard.spring.Applications;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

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

    static ApplicationContextRunner caching(ApplicationContextRunner application) {
        return application
                .withConfiguration(
                        AutoConfigurations.of(CacheGuardCachingAutoConfiguration.class, CacheAutoConfiguration.class))
                .withPropertyValues("cacheguard.backend-timeout=20s", "cacheguard.packages=io.cacheguard.spring");
    }

    /** Spring's Redis manager is there, and the guard keeps its entries in this process. */
    static ApplicationContextRunner local() {
        return caching(Applications.LOCAL).withUserConfiguration(Annotated.class);
    }
}
