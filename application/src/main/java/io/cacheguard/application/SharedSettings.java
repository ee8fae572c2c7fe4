package io.cacheguard.application;

import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.KeyScope;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * A {@link CacheDefinition} as a shared cache uses it. Such a cache has an owner, such as Spring, whose behaviour holds wherever
 * nothing else was set.
 *
 * @param defaultTtl the TTL of a value to which the owner gives none; zero if not set
 * @param ownTtl the TTL whatever the owner says; zero if not set
 * @param waitIsSet whether a wait that runs out fails; otherwise its caller loads
 * @param limitIsSet whether the origin limit always holds; otherwise only while the store is away
 */
record SharedSettings(
        CachePolicy policy,
        Duration defaultTtl,
        Duration ownTtl,
        Duration nearTtl,
        boolean waitIsSet,
        OriginLimit limit,
        boolean limitIsSet,
        boolean immutable,
        KeyScope scope,
        CacheSpec.Modes modes) {

    /** Long enough for nearly any query, and short enough that a wait for a load which needs the waiter is no hang. */
    static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(4);

    Duration ttlOfPut(Duration owners) {
        return ownTtl.isPositive() ? ownTtl : owners.isPositive() ? owners : defaultTtl;
    }

    Duration ttlOfLoad(Duration owners, boolean absent) {
        Duration ttl = ttlOfPut(owners);
        if (absent && (ttl.isZero() || ttl.compareTo(policy.absentTtl()) > 0)) {
            ttl = policy.absentTtl();
        }
        return ttl.isZero() ? ttl : Duration.ofMillis(Math.max(1, Lifetimes.jittered(ttl.toMillis(), policy)));
    }

    /** Returns how long a loaded value is kept past its expiry. */
    Duration keptFor() {
        return Collections.max(List.of(policy.stale().grace(), policy.stale().ifError()));
    }
}
