package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.HeadStart;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** How long tickets last. */
final class Tickets {

    /** Short, since a caller may claim and then never fill. */
    private static final Duration CLAIMED = Duration.ofSeconds(30);

    /** A leader's ticket outlives the load limit by this factor, so that a very slow load is still cached. */
    private static final int CONFIRMED_IN_LOAD_LIMITS = 20;

    private Tickets() {}

    static Claim claim(CacheKey key, boolean replacing) {
        return new Claim(key, CLAIMED, replacing);
    }

    /** A claim that replaces may find a usable entry after all, and leave others waiting for nothing. */
    static Claim claimToLead(CacheKey key, boolean replacing, Optional<HeadStart> headStart) {
        return new Claim(key, CLAIMED, replacing, replacing ? Optional.empty() : headStart);
    }

    static Claim confirm(CacheKey key, boolean replacing, Duration loadLimit) {
        return new Claim(key, longestLoad(loadLimit), replacing);
    }

    static Duration longestLoad(Duration loadLimit) {
        return Collections.min(List.of(loadLimit, Duration.ofDays(1))).multipliedBy(CONFIRMED_IN_LOAD_LIMITS);
    }
}
