package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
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

    private static final int HALF = 10_000;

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

    private record Usage(long heap, int meters) {}

    @Test
    void twentyThousandCachesCostAboutWhatSpringsDoAndAddNoMoreMeters() {
        Fleet fleet = TENANTS.fleet(Setup.STARTER_FIRST).join();
        List<Usage> starter = usageOf(fleet.first(), "a");
        List<Usage> spring = usageOf(fleet.second(), "b");

        // The first half may fill the starter's bounded tables, so the second shows what one more cache costs.
        assertThat(bytesPerCache(starter)).as("bytes for each cache").isLessThan(bytesPerCache(spring) + 500);
        assertThat(starter.get(2).heap() - starter.get(0).heap())
                .as("bytes for all")
                .isLessThan(40_000_000);
        assertThat(starter.get(2).meters())
                .as("meters")
                .isEqualTo(starter.get(1).meters());
    }

    private static long bytesPerCache(List<Usage> usage) {
        return (usage.get(2).heap() - usage.get(1).heap()) / HALF;
    }

    /** Returns the usage with no tenants, with half of them, and with all. */
    private static List<Usage> usageOf(Node node, String prefix) {
        Usage before = measure(node);
        loadOneKeyEach(node, prefix + "1-");
        Usage half = measure(node);
        loadOneKeyEach(node, prefix + "2-");
        Object hit = Tenant.as(prefix + "2-" + (HALF - 1), () -> node.shops().find(1, () -> "not cached"));
        assertThat(hit).as("a read of the last tenant").isEqualTo("value");
        return List.of(before, half, measure(node));
    }

    private static void loadOneKeyEach(Node node, String prefix) {
        Shops shops = node.shops();
        AtomicInteger next = new AtomicInteger();
        Runnable caller = () -> {
            for (int tenant = next.getAndIncrement(); tenant < HALF; tenant = next.getAndIncrement()) {
                Tenant.as(prefix + tenant, () -> shops.find(1, () -> "value"));
            }
        };
        IntStream.range(0, 16)
                .mapToObj(_ -> CompletableFuture.runAsync(caller, Threads.POOL))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Usage measure(Node node) {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return new Usage(
                memory.getHeapMemoryUsage().getUsed(),
                node.bean(MeterRegistry.class).getMeters().size());
    }
}
