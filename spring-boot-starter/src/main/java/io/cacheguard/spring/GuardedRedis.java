package io.cacheguard.spring;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Tells which of Spring's Redis caches this node is able and allowed to guard. */
public final class GuardedRedis {

    /** Null if the store is the in-process one or the application's own, which serve caches on any factory. */
    private final @Nullable ApplicationRedis redis;

    private final ConfiguredCaches configured;

    GuardedRedis(@Nullable ApplicationRedis redis, ConfiguredCaches configured) {
        this.redis = redis;
        this.configured = configured;
    }

    /** Returns why a cache whose connections come from this factory cannot be guarded, or nothing if it can. */
    public Optional<String> refusal(RedisConnectionFactory cachesFactory) {
        return redis == null ? Optional.empty() : redis.refusal(cachesFactory);
    }

    /** Tells whether the node's store is the application's Redis. */
    public boolean isTheStore() {
        return redis != null;
    }

    /** Returns the cache's setting {@code enabled}, or else that of {@code cacheguard.defaults}, or else true. */
    public boolean enabled(String cache) {
        return configured.isEnabled(cache);
    }

    /** Tells whether any property under {@code cacheguard.caches} belongs to the cache. */
    public boolean configured(String cache) {
        return configured.hasOwnSettings(cache);
    }
}
