package io.cacheguard.application;

import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Timers that all have one length, and are nearly all cancelled. They fall due in the order in which they were set, so one real
 * timer serves them all, and setting one costs a few writes.
 */
final class Deadlines implements Subscription {

    /** A link in a ring. */
    private final class Deadline implements Scheduler.Timer {

        final long due;
        final Runnable task;
        Deadline previous = this;
        Deadline next = this;

        Deadline(long due, Runnable task) {
            this.due = due;
            this.task = task;
        }

        @Override
        public void cancel() {
            remove(this);
        }
    }

    final Duration length;

    private final Time time;
    private final Deadline ring = new Deadline(0, () -> {});
    private Scheduler.@Nullable Timer armed;
    private boolean closing;

    Deadlines(Time time, Duration length) {
        this.time = time;
        this.length = length;
    }

    Scheduler.Timer set(Runnable task) {
        Deadline added = new Deadline(time.now() + length.toNanos(), task);
        synchronized (this) {
            added.previous = ring.previous;
            added.next = ring;
            ring.previous.next = added;
            ring.previous = added;
            if (armed == null) {
                armed = time.after(length, this::runDue);
            }
        }
        return added;
    }

    /** Those that are set still fall due, but no real timer outlasts them. */
    @Override
    public synchronized void cancel() {
        closing = true;
        disarmIfDone();
    }

    private synchronized void remove(Deadline deadline) {
        deadline.previous.next = deadline.next;
        deadline.next.previous = deadline.previous;
        deadline.previous = deadline;
        deadline.next = deadline;
        disarmIfDone();
    }

    private void disarmIfDone() {
        if (closing && armed != null && ring.next.equals(ring)) {
            armed.cancel();
            armed = null;
        }
    }

    private void runDue() {
        List<Runnable> due = new ArrayList<>();
        synchronized (this) {
            long now = time.now();
            while (!ring.next.equals(ring) && ring.next.due - now <= 0) {
                due.add(ring.next.task);
                remove(ring.next);
            }
            armed = ring.next.equals(ring) ? null : time.after(Duration.ofNanos(ring.next.due - now), this::runDue);
        }
        due.forEach(Runnable::run);
    }
}
