package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Fallback;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.codec.ValueCodec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A finished {@link CacheDefinition}.
 *
 * @param immutableValues whether callers may share one value
 */
record CacheSpec<K, V>(
        String name,
        CachePolicy policy,
        Keys<K> keys,
        ValueCodec<V> values,
        boolean immutableValues,
        Expiry<V> expiry,
        Origin<K, V> origin,
        Optional<Filter<K>> filter,
        Optional<Pinning<K>> pinning,
        Modes modes) {

    /** What an operator may switch at run time, as it was configured. */
    record Modes(double audit, boolean bypass) {}

    /** What a value says about its own TTL, and about the moment when it stops being true. */
    record Expiry<V>(
            Optional<Function<? super V, @Nullable Duration>> ttl, Optional<Function<? super V, Duration>> end) {}

    /** @param loads whether the loader is a real one, or only refuses calls that bring none */
    record Origin<K, V>(
            Loader<K, V> loader,
            boolean loads,
            OriginLimit limit,
            Optional<Fallback<K, V>> fallback,
            List<WriteSource<K>> writeSources) {}

    record Filter<K>(KeySource<K> source, long expectedKeys, double falsePositives) {}

    record Pinning<K>(KeySource<K> source, Schedule refresh) {}

    CacheKey identify(K key) {
        return keys.identify(key);
    }
}
