package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Threads.elsewhere;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.support.AbstractCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** An application's own cache that keeps local copies in front of a Redis cache. */
class TwoLevelsTest {

    @AutoClose
    private static final Comparison TWO_LEVELS =
            Application.of(Managers.class).withImmediateWrites().compared();

    @Configuration(proxyBeanMethods = false)
    static class Managers {
        @Bean
        RedisCacheManager remote(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
        }

        @Bean
        @Primary
        CacheManager twoLevels(RedisCacheManager remote) {
            return new AbstractCacheManager() {
                @Override
                protected Collection<Cache> loadCaches() {
                    return List.of(new TwoLevelCache(remote.getCache("shops")));
                }
            };
        }
    }

    static final class TwoLevelCache implements Cache {

        /** Stands for the channel on which a write makes all nodes drop their copies. */
        private static final List<Cache> ALL_COPIES = new CopyOnWriteArrayList<>();

        private final Cache copies = new ConcurrentMapCache("copies");
        private final Cache remote;

        TwoLevelCache(Cache remote) {
            this.remote = remote;
            ALL_COPIES.add(copies);
        }

        @Override
        public ValueWrapper get(Object key) {
            ValueWrapper copy = copies.get(key);
            ValueWrapper found = copy != null ? copy : remote.get(key);
            if (copy == null && found != null) {
                copies.put(key, found.get());
            }
            return found;
        }

        @Override
        public <T> T get(Object key, Class<T> type) {
            ValueWrapper found = get(key);
            return found == null ? null : type.cast(found.get());
        }

        @Override
        public <T> T get(Object key, Callable<T> loader) {
            return copies.get(key, () -> remote.get(key, loader));
        }

        @Override
        public void put(Object key, Object value) {
            remote.put(key, value);
            ALL_COPIES.forEach(cache -> cache.evict(key));
            copies.put(key, value);
        }

        @Override
        public void evict(Object key) {
            remote.evict(key);
            ALL_COPIES.forEach(cache -> cache.evict(key));
        }

        @Override
        public void clear() {
            remote.clear();
            ALL_COPIES.forEach(Cache::clear);
        }

        @Override
        public String getName() {
            return remote.getName();
        }

        @Override
        public Object getNativeCache() {
            return this;
        }
    }

    @Test
    void aReadBetweenAPutAndItsCommitLeavesNoOldCopy() {
        TWO_LEVELS.check(always("new"), run -> {
            Row row = run.row("old");
            run.second().read(row);
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().save(row, "new");
                elsewhere(() -> run.second().read(row));
            });
            run.seeRead(run.second(), row);
        });
    }
}
