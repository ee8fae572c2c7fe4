package io.cacheguard.domain.time;

/** A monotonic clock. Only the difference between two readings of one ticker has a meaning. */
@FunctionalInterface
public interface Ticker {

    long nanos();

    /** Returns the JVM's monotonic clock. */
    static Ticker system() {
        return System::nanoTime;
    }
}
