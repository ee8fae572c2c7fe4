package io.cacheguard.domain.time;

import java.time.Duration;

/** Runs short tasks, which must not block, after a delay. */
@FunctionalInterface
public interface Scheduler {

    Timer schedule(Duration delay, Runnable task);

    /** A task that waits for its time. */
    @FunctionalInterface
    interface Timer {

        /** Keeps the task from starting. Harmless if it already has. */
        void cancel();
    }
}
