package io.cacheguard.domain;

import java.time.Duration;

/**
 * When a cache may answer with {@linkplain Source#STALE stale} values. Zero turns each off.
 *
 * @param grace how long after its expiry an entry is served while one node refreshes it in the background
 * @param ifError how long after its expiry an entry stands in for a load that fails or is shed
 * @param inOutage how long after losing the store a node serves its copies, though they may have been invalidated
 */
public record StalePolicy(Duration grace, Duration ifError, Duration inOutage) {

    public static final StalePolicy NEVER = new StalePolicy(Duration.ZERO, Duration.ZERO, Duration.ZERO);

    public StalePolicy {
        Settings.durationOrZero("grace", grace);
        Settings.durationOrZero("staleIfError", ifError);
        Settings.durationOrZero("staleInOutage", inOutage);
    }
}
