package io.cacheguard.application;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The threads for work that has no waiting caller to run on.
 *
 * @param context wraps a task so that it runs under the context of the thread that wrapped it
 */
record Background(Executor threads, UnaryOperator<Runnable> context, Runnable shutdown) {

    static final UnaryOperator<Runnable> NO_CONTEXT = task -> task;

    private static final int MAX_THREADS = 64;
    private static final int MAX_QUEUED = 100_000;
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(30);

    static Background pool(UnaryOperator<Runnable> context) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                MAX_THREADS,
                MAX_THREADS,
                IDLE_LIMIT.toNanos(),
                NANOSECONDS,
                new LinkedBlockingQueue<>(MAX_QUEUED),
                new ThreadFactoryBuilder()
                        .setNameFormat("cacheguard-background-%d")
                        .setDaemon(true)
                        .build());
        pool.allowCoreThreadTimeOut(true);
        return new Background(pool, context, pool::shutdown);
    }

    /** Runs tasks one after another. A task that cannot be run, for want of a thread or of its context, is reported. */
    @FunctionalInterface
    interface Strand {

        void run(Runnable task, Consumer<Throwable> notRun);
    }

    boolean carriesContext() {
        return !context.equals(NO_CONTEXT);
    }

    /** Returns a strand with the context that this thread has now. */
    Strand underThisContext() {
        Executor inTurn = MoreExecutors.newSequentialExecutor(threads);
        AtomicReference<@Nullable Runnable> due = new AtomicReference<>();
        Runnable inContext =
                context.apply(() -> requireNonNull(due.getAndSet(null)).run());
        return (task, notRun) -> {
            try {
                inTurn.execute(() -> {
                    due.set(task);
                    Throwable reason = attempt(inContext);
                    if (due.getAndSet(null) != null) {
                        notRun.accept(
                                reason != null
                                        ? reason
                                        : new IllegalStateException("The context did not run its task"));
                    }
                });
            } catch (RejectedExecutionException full) {
                notRun.accept(full);
            }
        };
    }

    /** Runs a job that no call has caused. */
    <T> CompletionStage<T> run(Callable<T> job) {
        CompletableFuture<T> result = new CompletableFuture<>();
        return Stages.start(() -> {
            threads.execute(() -> {
                try {
                    result.complete(job.call());
                } catch (Throwable failure) {
                    result.completeExceptionally(failure);
                }
            });
            return result;
        });
    }

    private static @Nullable Throwable attempt(Runnable task) {
        try {
            task.run();
            return null;
        } catch (Throwable failure) {
            return failure;
        }
    }
}
