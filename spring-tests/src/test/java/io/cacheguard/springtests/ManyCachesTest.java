package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.cache.Cache;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Measures the heap, so nothing else may run. */
@Isolated
class ManyCachesTest {

    @AutoClose
    private static final Comparison TENANTS = Application.of(CachePerTenant.class)
            .withAutoConfiguration(MetricsAutoConfiguration.class)
            .compared();

    @Configuration(proxyBeanMethods = false)
    static class CachePerTenant {
        @Bean
        RedisCacheManager cacheManager(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig()) {
                // Spring's own map copies all names for each new cache, which would take most of this test's time.
                private final Map<String, Cache> caches = new ConcurrentHashMap<>();

                @Override
                public Cache getCache(String name) {
                    return caches.computeIfAbsent(name + "-" + Tenant.current(), this::getMissingCache);
                }
            };
        }

        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }
    }

    /** What some more tenants have added. */
    private record Growth(long bytesPerCache, int meters) {}

    @Test
    void twentyThousandCachesCostAboutWhatSpringsDoAndAddNoMoreMeters() {
        Fleet fleet = TENANTS.fleet(Setup.STARTER_FIRST).join();
        // The first caches load classes, and fill the starter's bounded tables.
        addTenants(fleet.second(), "a", 500);
        Growth spring = addTenants(fleet.second(), "b", 3_000);
        Growth firstHalf = addTenants(fleet.first(), "c", 10_000);
        Growth secondHalf = addTenants(fleet.first(), "d", 10_000);

        assertThat(firstHalf.bytesPerCache()).isLessThan(spring.bytesPerCache() + 3_000);
        assertThat(secondHalf.bytesPerCache()).isLessThan(spring.bytesPerCache() + 1_000);
        assertThat(secondHalf.meters()).isZero();
    }

    /** Loads one key for each of so many new tenants. */
    private static Growth addTenants(Node node, String prefix, int count) {
        Shops shops = node.shops();
        MeterRegistry registry = node.bean(MeterRegistry.class);
        int meters = registry.getMeters().size();
        long heap = usedHeap();

        AtomicInteger next = new AtomicInteger();
        Runnable caller = () -> {
            for (int tenant = next.getAndIncrement(); tenant < count; tenant = next.getAndIncrement()) {
                Tenant.as(prefix + tenant, () -> shops.find(1, () -> "value"));
            }
        };
        IntStream.range(0, 32)
                .mapToObj(_ -> CompletableFuture.runAsync(caller, Threads.POOL))
                .toList()
                .forEach(CompletableFuture::join);
        String last = Tenant.as(prefix + (count - 1), () -> shops.find(1, () -> "not cached"));
        assertThat(last).isEqualTo("value");

        return new Growth((usedHeap() - heap) / count, registry.getMeters().size() - meters);
    }

    private static long usedHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
