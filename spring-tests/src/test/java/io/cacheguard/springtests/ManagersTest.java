package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;

import java.time.Duration;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.support.NoOpCache;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Cache managers and caches that the application makes itself. */
class ManagersTest {

    private static final Expected GUARDED =
            onSpring("old", "old").butOnBothNodes(Difference.OVERTAKEN_LOAD, "new", "new");

    @AutoClose
    private static final Comparison SUBCLASS =
            Application.of(OwnManager.class, Offers.class).compared();

    @AutoClose
    private static final Comparison CONFIGURER =
            Application.of(Configurer.class).compared();

    /** Takes a TTL from names such as {@code offers#60s}, and evicts through its own {@code getCache}. */
    static class OwnManager extends RedisCacheManager {
        OwnManager(Writers writers, RedisConnectionFactory connections) {
            super(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
        }

        void forget(String cache, Object key) {
            getCache(cache).evict(key);
        }

        @Override
        protected RedisCache createRedisCache(String name, RedisCacheConfiguration settings) {
            String[] parts = name.split("#", 2);
            return parts.length == 1
                    ? super.createRedisCache(name, settings)
                    : super.createRedisCache(parts[0], settings.entryTtl(Duration.parse("PT" + parts[1])));
        }
    }

    static class Offers {
        @Cacheable(cacheNames = "offers#60s", key = "#key")
        public String find(Object key, Supplier<String> body) {
            return body.get();
        }
    }

    /** Gives the annotations a manager that is no bean. */
    static class Configurer implements CachingConfigurer {
        private final RedisCacheManager manager;

        Configurer(Writers writers, RedisConnectionFactory connections) {
            manager = new RedisCacheManager(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
        }

        @Override
        public CacheManager cacheManager() {
            return manager;
        }
    }

    static class MockRedisManager {
        @Bean
        CacheManager cacheManager() {
            return mock(RedisCacheManager.class, "getCache", new NoOpCache("shops"));
        }
    }

    static class MockRedisCache {
        @Bean
        CacheManager cacheManager() {
            return mock(CacheManager.class, "getCache", mock(RedisCache.class, "getName", "shops"));
        }
    }

    @Test
    void anEvictionThroughTheManagersOwnGetCacheIsHeard() {
        SUBCLASS.check(always("old", "new"), run -> {
            Row row = run.row("old");
            run.seeRead(run.first(), row);
            row.write("new");
            run.second().bean(OwnManager.class).forget("shops", row.id());
            run.seeRead(run.first(), row);
        });
    }

    @Test
    void anEvictionThroughTheManagersOwnGetCacheStopsARunningLoad() {
        SUBCLASS.check(
                GUARDED,
                run -> Races.overtake(run, MethodStyle.PLAIN::find, row -> {
                    row.write("new");
                    run.second().bean(OwnManager.class).forget("shops", row.id());
                }));
    }

    @Test
    void aCacheWhoseNameTheManagerShortensIsAHitOnAnotherNode() {
        SUBCLASS.check(always("value", "value", 1, true), run -> {
            Row row = run.row("value");
            run.see(() -> run.first().bean(Offers.class).find(row.id(), row::read));
            run.see(() -> run.second().bean(Offers.class).find(row.id(), row::read));
            run.see(row::reads);
            long seconds = run.first().redis().getExpire("offers::" + row.id());
            run.see(() -> seconds > 30 && seconds <= 60);
        });
    }

    @Test
    void aManagerFromACachingConfigurerSharesEvictionsWithBootsManager() {
        CONFIGURER.check(always("old", "new", "miss"), run -> {
            Row row = run.row("old");
            run.seeRead(run.first(), row);
            row.write("new");
            run.second().cache("shops").evict(row.id());
            run.seeRead(run.first(), row);
            run.first().update(row, "newer");
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void aManagerFromACachingConfigurerIsGuarded() {
        CONFIGURER.check(GUARDED, Races::overtake);
    }

    @ParameterizedTest
    @ValueSource(classes = {MockRedisManager.class, MockRedisCache.class})
    void aMockOfSpringsClassesIsLeftAlone(Class<?> mocks) {
        try (Comparison mocked = Application.of(mocks).compared()) {
            mocked.check(always("old", "new"), run -> {
                Row row = run.row("old");
                run.seeRead(run.first(), row);
                run.first().update(row, "new");
                run.seeRead(run.first(), row);
            });
        }
    }

    /** Like a mock of Mockito, it has run no constructor. One method gives the answer, and the others null. */
    private static <T> T mock(Class<T> type, String method, Object answer) {
        ProxyFactory proxy = new ProxyFactory();
        proxy.setTargetClass(type);
        proxy.setProxyTargetClass(true);
        proxy.setOpaque(true);
        proxy.addAdvice((MethodInterceptor) call -> call.getMethod().getName().equals(method) ? answer : null);
        return type.cast(proxy.getProxy());
    }
}
