package io.cacheguard.domain;

import java.time.Duration;

/** When something recurs. */
@FunctionalInterface
public interface Schedule {

    /** Returns the time from now until the next occurrence. */
    Duration untilNext();

    static Schedule every(Duration interval) {
        Settings.duration("interval", interval);
        return () -> interval;
    }
}
