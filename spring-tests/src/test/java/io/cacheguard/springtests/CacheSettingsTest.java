package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.elsewhere;
import static io.cacheguard.springtests.Threads.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Spring's settings of a cache, each on a cache of its own. */
class CacheSettingsTest {

    @AutoClose
    private static final Comparison SETTINGS =
            Application.of(Caches.class, Methods.class).compared();

    /** Ignores the case of its keys, and counts its lookups. */
    static final class CaseBlindCache extends RedisCache {
        final AtomicInteger lookups = new AtomicInteger();

        CaseBlindCache(RedisCacheWriter writer, RedisCacheConfiguration settings) {
            super("subclass", writer, settings);
        }

        @Override
        protected String convertKey(Object key) {
            return super.convertKey(key).toLowerCase(Locale.ROOT);
        }

        @Override
        protected Object lookup(Object key) {
            lookups.incrementAndGet();
            return super.lookup(key);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Caches {
        @Bean
        RedisCacheManager cacheManager(Writers writers, RedisConnectionFactory connections) {
            RedisCacheWriter writer = writers.on(connections);
            return new RedisCacheManager(writer, RedisCacheConfiguration.defaultCacheConfig()) {
                @Override
                protected RedisCache createRedisCache(String name, RedisCacheConfiguration defaults) {
                    return switch (name) {
                        case "subclass" -> new CaseBlindCache(writer, defaults);
                        case "idle" ->
                            super.createRedisCache(
                                    name, defaults.entryTtl(Duration.ofHours(1)).enableTimeToIdle());
                        case "brief" ->
                            super.createRedisCache(
                                    name,
                                    defaults.entryTtl((_, value) -> Duration.ofSeconds(value == null ? 1 : 3600)));
                        case "strict" -> super.createRedisCache(name, defaults.disableCachingNullValues());
                        case "locking" ->
                            new RedisCache(
                                    name,
                                    RedisCacheWriter.create(
                                            connections,
                                            own -> own.enableLocking().immediateWrites()),
                                    defaults) {};
                        default -> super.createRedisCache(name, defaults);
                    };
                }

                @Override
                protected Cache decorateCache(Cache cache) {
                    return cache.getName().equals("shops") ? new TransactionAwareCacheDecorator(cache) : cache;
                }
            };
        }
    }

    static class Methods {
        @Cacheable(cacheNames = "subclass", key = "#key")
        public String subclass(Object key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "idle", key = "#key")
        public String idle(Object key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "brief", key = "#key")
        public String brief(Object key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "strict", key = "#key")
        public String strict(Object key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "locking", key = "#key")
        public Object locking(Object key, Supplier<Object> body) {
            return body.get();
        }
    }

    @Test
    void aSubclassOfRedisCacheKeepsItsOverrides() {
        SETTINGS.check(always("old", "old", true, true, "new"), run -> {
            Row row = run.row("old");
            Callable<String> read = () -> run.first().bean(Methods.class).subclass("Shop" + row.id(), row::read);
            run.see(read);
            row.write("new");
            run.see(read);
            run.see(() -> ((CaseBlindCache) run.first().cache("subclass")).lookups.get() >= 2);
            run.see(() -> run.second().cache("subclass").evictIfPresent("SHOP" + row.id()));
            run.see(read);
        });
    }

    @Test
    void aHitRenewsATimeToIdle() {
        SETTINGS.check(always("value", true, 1), run -> {
            Row row = run.row("value");
            String key = "idle::" + row.id();
            run.second().bean(Methods.class).idle(row.id(), row::read);
            run.second().redis().expire(key, Duration.ofMinutes(10));
            run.see(() -> run.first().bean(Methods.class).idle(row.id(), row::read));
            run.see(() -> run.second().redis().getExpire(key) > 3500);
            run.see(row::reads);
        });
    }

    @Test
    void aNullExpiresWhenItsTtlFunctionSays() {
        SETTINGS.check(always(null, true, "there"), run -> {
            Row row = run.row(null);
            Callable<String> read = () -> run.first().bean(Methods.class).brief(row.id(), row::read);
            run.see(read);
            long millis = run.second().redis().getExpire("brief::" + row.id(), MILLISECONDS);
            run.see(() -> millis != -1 && millis <= 1000);
            row.write("there");
            waitUntil(() -> !run.second().redis().hasKey("brief::" + row.id()));
            run.see(read);
        });
    }

    @Test
    void aNullWhereNullsAreOffIsReturnedUncached() {
        String refused = "IllegalArgumentException";
        SETTINGS.check(
                onSpring(refused, "miss", refused).but(Difference.UNWRITABLE_RESULT, null, "miss", refused), run -> {
                    Row row = run.row(null);
                    run.see(() -> run.first().bean(Methods.class).strict(row.id(), row::read));
                    run.see(() -> run.second().cached("strict", row.id()));
                    run.seeEnd(() -> run.first().cache("strict").put(row.id(), null));
                });
    }

    @Test
    void aCacheWithALockingWriterIsLeftToSpring() {
        SETTINGS.check(
                always("old", "old"),
                run -> Races.overtake(
                        run, (node, key, body) -> node.bean(Methods.class).locking(key, body), row -> {
                            row.write("new");
                            run.second().cache("locking").evict(row.id());
                        }));
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionAwareCacheIsWrittenAfterACommitOnly(Ending ending) {
        boolean commits = ending == Ending.COMMIT;
        SETTINGS.check(always("old", "old", commits ? "miss" : "old", commits ? "new" : "old"), run -> {
            List<Row> rows = List.of(run.row("old"), run.row("old"));
            rows.forEach(run.second()::read);
            Runnable seeEntries = () -> rows.forEach(row ->
                    run.see(() -> elsewhere(() -> run.second().cached("shops", row.id()))));
            run.first().transaction(ending, () -> {
                run.first().update(rows.get(0), "new");
                run.first().save(rows.get(1), "new");
                seeEntries.run();
            });
            seeEntries.run();
        });
    }

    @Test
    void aTransactionAwareCacheDoesNotServeATransactionWhatItLoadedBeforeItsWrite() {
        SETTINGS.check(always("old", "new"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.COMMIT, () -> {
                run.seeRead(run.first(), row);
                run.first().update(row, "new");
                run.seeRead(run.first(), row);
            });
        });
    }
}
