package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Schedule;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Decides how long each new entry of a cache stays fresh. */
final class Lifetimes<V> {

    private static final Duration LONGEST = Duration.ofDays(36_500);

    /** For how many milliseconds an entry is fresh, and for how many it may be served at all. */
    record Lifetime(long fresh, long atMost) {}

    private static final long NO_END = 3 * LONGEST.toMillis();

    private record Pinned(Set<CacheKey> keys, Schedule refresh) {}

    private final CacheSpec<?, V> spec;
    private volatile @Nullable Pinned pinned;

    Lifetimes(CacheSpec<?, V> spec) {
        this.spec = spec;
    }

    void pin(Set<CacheKey> keys, Schedule refresh) {
        pinned = new Pinned(keys, refresh);
    }

    Lifetime of(CacheKey key, Optional<V> value) {
        CachePolicy policy = spec.policy();
        if (value.isEmpty()) {
            return new Lifetime(
                    jittered(
                            Math.min(policy.ttl().toMillis(), policy.absentTtl().toMillis())),
                    NO_END);
        }
        long usual = jittered(
                millis(spec.expiry().ttl().map(ttl -> ttl.apply(value.get())).orElse(policy.ttl())));
        Pinned pins = pinned;
        // Twice, so that the entry outlasts a refresh that is missed.
        long millis = usual
                + (usual > 0 && pins != null && pins.keys().contains(key)
                        ? 2 * millis(pins.refresh().untilNext())
                        : 0);
        long end = spec.expiry()
                .end()
                .map(until -> until.apply(value.get()))
                .map(Lifetimes::millis)
                .orElse(NO_END);
        return new Lifetime(Math.min(Math.min(millis, LONGEST.toMillis()), end), end);
    }

    /** Tells whether an entry with so long to go would leave a pinned key cold before its next refresh. */
    boolean tooShortForPin(CacheKey key, long remaining) {
        Pinned pins = pinned;
        return pins != null
                && pins.keys().contains(key)
                && remaining <= millis(pins.refresh().untilNext());
    }

    private long jittered(long millis) {
        return jittered(millis, spec.policy());
    }

    static long jittered(long millis, CachePolicy policy) {
        return millis
                - (long) (millis * policy.jitter() * ThreadLocalRandom.current().nextDouble());
    }

    private static long millis(Duration duration) {
        return duration.isNegative()
                ? 0
                : Collections.min(List.of(duration, LONGEST)).toMillis();
    }
}
