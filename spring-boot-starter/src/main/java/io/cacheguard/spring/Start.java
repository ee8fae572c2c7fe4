package io.cacheguard.spring;

import java.time.Duration;
import java.util.Optional;

/** A reading of the ticker from no later than when something began. An unknown one is earlier than all others. */
record Start(boolean known, long nanos) {

    static final Start UNKNOWN = new Start(false, 0);

    static Start at(long nanos) {
        return new Start(true, nanos);
    }

    Start earlier(Start other) {
        if (!known || !other.known) {
            return UNKNOWN;
        }
        return nanos - other.nanos <= 0 ? this : other;
    }

    Optional<Duration> ageAt(Start now) {
        return known ? Optional.of(Duration.ofNanos(now.nanos - nanos)) : Optional.empty();
    }
}
