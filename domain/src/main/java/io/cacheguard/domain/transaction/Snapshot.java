package io.cacheguard.domain.transaction;

import java.time.Duration;
import java.util.Optional;

/**
 * The view of the origin that a thread is tied to, by a transaction or an open persistence context. What is loaded
 * through it is shared only if the key has not been written since the view began.
 *
 * @param age no less than the time since the view began; zero if there is no view; empty if nobody knows
 * @param holdsConnection whether the thread holds a connection, which the load that it would wait for may need
 */
public record Snapshot(Optional<Duration> age, boolean holdsConnection) {

    /** A loader gets what is committed when it asks. */
    public static final Snapshot NONE = new Snapshot(Optional.of(Duration.ZERO), false);

    /** What a loader gets serves only its own caller. */
    public static final Snapshot UNKNOWN = new Snapshot(Optional.empty(), true);
}
