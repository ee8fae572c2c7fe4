package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * A node's clock and timers.
 *
 * @param shutdown lets the remaining timers run out, and stops their thread
 */
record Time(Ticker ticker, Scheduler scheduler, Runnable shutdown) {

    private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(2);

    static Time system() {
        ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
                1,
                new ThreadFactoryBuilder()
                        .setNameFormat("cacheguard-timer")
                        .setDaemon(true)
                        .build());
        thread.setRemoveOnCancelPolicy(true);
        return new Time(Ticker.system(), (delay, task) -> schedule(thread, delay, task), () -> {
            thread.shutdown();
            // Timers that are still due after that run all the same.
            try {
                var _ = thread.awaitTermination(SHUTDOWN_LIMIT.toNanos(), NANOSECONDS);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        });
    }

    static Time given(Ticker ticker, Scheduler scheduler) {
        return new Time(ticker, scheduler, () -> {});
    }

    private static Scheduler.Timer schedule(ScheduledExecutorService thread, Duration delay, Runnable task) {
        try {
            Future<?> scheduled = thread.schedule(task, delay.toNanos(), NANOSECONDS);
            return () -> scheduled.cancel(false);
        } catch (RejectedExecutionException shutDown) {
            // A transaction that commits after the node has closed still has to finish its write.
            CompletableFuture<Boolean> due = new CompletableFuture<>();
            Stages.whenDone(due.completeOnTimeout(true, delay.toNanos(), NANOSECONDS), (run, cancelled) -> {
                if (cancelled == null) {
                    task.run();
                }
            });
            return () -> due.cancel(false);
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

    /** Runs the task after the delay, unless the stage has ended by then. */
    void unlessDone(CompletableFuture<?> stage, Duration delay, Runnable task) {
        if (!stage.isDone()) {
            Stages.always(stage, after(delay, task)::cancel);
        }
    }
}
