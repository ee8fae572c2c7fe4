package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Commands that the application sends to Redis itself, for an entry that it has just cached. */
class RawCommandsTest {

    private static final Duration TTL = Duration.ofMinutes(1);

    @AutoClose
    private static final Comparison SUBCLASS =
            Application.of(TemplateManager.class).withImmediateWrites().compared();

    /** Its caches set a TTL after each put, and take a key that ends in {@code *} for a pattern. */
    static class TemplateManager extends RedisCacheManager {
        private final StringRedisTemplate redis;

        TemplateManager(Writers writers, RedisConnectionFactory connections, StringRedisTemplate redis) {
            super(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
            this.redis = redis;
        }

        @Override
        protected RedisCache createRedisCache(String name, RedisCacheConfiguration settings) {
            return new RedisCache(name, getCacheWriter(), settings) {
                @Override
                public void put(Object key, Object value) {
                    super.put(key, value);
                    redis.expire(createCacheKey(key), TTL);
                }

                @Override
                public void evict(Object key) {
                    if (key.toString().endsWith("*")) {
                        redis.delete(redis.keys(createCacheKey(key)));
                    } else {
                        super.evict(key);
                    }
                }
            };
        }
    }

    @Test
    void aRawDeleteInATransactionRemovesWhatItHasLoaded() {
        ORDINARY.check(always("new", "new"), run -> {
            Row row = run.row("old");
            Node node = run.first();
            node.transaction(Ending.COMMIT, () -> {
                node.read(row);
                row.write("new");
                node.redis().delete(keyOf(row));
                run.seeRead(node, row);
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aRawDeleteInATransactionRemovesWhatItHasPut() {
        ORDINARY.check(always("new"), run -> {
            Row row = run.row("old");
            Node node = run.first();
            node.transaction(Ending.COMMIT, () -> {
                node.save(row, "put");
                row.write("new");
                node.redis().delete(keyOf(row));
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aSubclassThatEvictsByARawDeleteRemovesWhatItsTransactionHasLoaded() {
        SUBCLASS.check(always("new"), run -> {
            Row row = run.row("old");
            Node node = run.first();
            node.transaction(Ending.COMMIT, () -> {
                node.read(row);
                node.shops().update(row.id() + "*", () -> row.write("new"));
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void anExpireAfterALoadInATransactionHolds() {
        ORDINARY.check(always(false), run -> {
            Row row = run.row("value");
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().read(row);
                run.first().redis().expire(keyOf(row), TTL);
            });
            run.see(() -> neverExpires(run, row));
        });
    }

    @Test
    void aSubclassThatSetsATtlAfterItsPutDoesSoInATransaction() {
        SUBCLASS.check(always(false), run -> {
            Row row = run.row("value");
            run.first().transaction(Ending.COMMIT, () -> run.first().read(row));
            run.see(() -> neverExpires(run, row));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void aSubclassThatSetsATtlAfterItsPutDoesSoForAnAsynchronousMethod(MethodStyle style) {
        SUBCLASS.check(always(false), run -> {
            Row row = run.row("value");
            style.find(run.first(), row.id(), row::read);
            run.see(() -> neverExpires(run, row));
        });
    }

    private static boolean neverExpires(Run run, Row row) {
        return run.second().redis().getExpire(keyOf(row)) == -1;
    }

    private static String keyOf(Row row) {
        return "shops::" + row.id();
    }
}
