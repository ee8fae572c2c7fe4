package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Fallback;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A finished {@link CacheDefinition}.
 *
 * @param immutableValues whether callers may share one value
 */
record CacheSpec<K, V>(
        String name,
        CachePolicy policy,
        Class<K> keyType,
        KeyCodec<K> keys,
        ValueCodec<V> values,
        boolean immutableValues,
        Expiry<V> expiry,
        Origin<K, V> origin,
        Optional<Filter<K>> filter,
        Optional<Pinning<K>> pinning) {

    /** What a value says about its own TTL, and about the moment when it stops being true. */
    record Expiry<V>(Optional<Function<? super V, Duration>> ttl, Optional<Function<? super V, Duration>> end) {}

    record Origin<K, V>(
            Loader<K, V> loader,
            OriginLimit limit,
            Optional<Fallback<K, V>> fallback,
            List<WriteSource<K>> writeSources) {}

    record Filter<K>(KeySource<K> source, long expectedKeys, double falsePositives) {}

    record Pinning<K>(KeySource<K> source, Schedule refresh) {}

    static <K> K present(K key) {
        return requireNonNull(key, "A cache key must not be null");
    }

    CacheKey identify(K key) {
        return new CacheKey(name, keys.encode(present(key)));
    }
}
