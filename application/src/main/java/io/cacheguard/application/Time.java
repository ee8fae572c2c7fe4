package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.BooleanSupplier;

/**
 * A node's clock and timers.
 *
 * @param shutdown lets the remaining timers run out, and stops their thread
 */
record Time(Ticker ticker, Scheduler scheduler, Runnable shutdown, BooleanSupplier isShutDown) {

    private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(4);

    static Time system() {
        ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
                1,
                new ThreadFactoryBuilder()
                        .setNameFormat("cacheguard-timer")
                        .setDaemon(true)
                        .build());
        thread.setRemoveOnCancelPolicy(true);
        return new Time(
                Ticker.system(),
                (delay, task) -> schedule(thread, delay, task),
                () -> MoreExecutors.shutdownAndAwaitTermination(thread, SHUTDOWN_LIMIT),
                thread::isShutdown);
    }

    static Time given(Ticker ticker, Scheduler scheduler) {
        return new Time(ticker, scheduler, () -> {}, () -> false);
    }

    /** Tells whether timers now run at once, so that nothing may wait by repeating one. */
    boolean stopped() {
        return isShutDown.getAsBoolean();
    }

    private static Scheduler.Timer schedule(ScheduledExecutorService thread, Duration delay, Runnable task) {
        try {
            Future<?> scheduled = thread.schedule(task, delay.toNanos(), NANOSECONDS);
            return () -> scheduled.cancel(false);
        } catch (RejectedExecutionException shutDown) {
            // Every timer ends some wait, and on a closed node no wait may go on.
            task.run();
            return () -> {};
        }
    }

    long now() {
        return ticker.nanos();
    }

    Duration since(long nanos) {
        return Duration.ofNanos(now() - nanos);
    }

    Scheduler.Timer after(Duration delay, Runnable task) {
        return scheduler.schedule(delay, task);
    }
}
