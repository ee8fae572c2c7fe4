package io.cacheguard.testkit;

import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A clock that moves only when told, and runs the tasks that fall due on the thread that moves it. */
public final class FakeClock implements Ticker, Scheduler {

    private record Task(long due, long order, Runnable action) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::order));
    private long scheduled;
    private volatile long now;

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public synchronized Timer schedule(Duration delay, Runnable action) {
        Task task = new Task(now + Math.max(0, delay.toNanos()), scheduled++, action);
        tasks.add(task);
        return () -> cancel(task);
    }

    /** Moves the time forward, stopping at each task on the way to run it. */
    public void advance(Duration by) {
        long until = now + by.toNanos();
        for (Task task = nextDue(until); task != null; task = nextDue(until)) {
            task.action().run();
        }
    }

    private synchronized void cancel(Task task) {
        tasks.remove(task);
    }

    private synchronized @Nullable Task nextDue(long until) {
        Task task = tasks.isEmpty() || tasks.first().due() > until ? null : tasks.pollFirst();
        now = Math.max(now, task == null ? until : task.due());
        return task;
    }
}
