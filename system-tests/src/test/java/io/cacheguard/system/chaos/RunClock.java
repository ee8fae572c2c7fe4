package io.cacheguard.system.chaos;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The one clock of a history, which counts microseconds from its start. */
final class RunClock {

    private final Instant startedAt = Instant.now();
    private final long startNanos = System.nanoTime();

    long now() {
        return TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - startNanos);
    }

    /** Converts a time that another process on this machine has noted. */
    long at(Instant instant) {
        return TimeUnit.MICROSECONDS.convert(Duration.between(startedAt, instant));
    }

    static double seconds(long micros) {
        return micros / 1e6;
    }
}
