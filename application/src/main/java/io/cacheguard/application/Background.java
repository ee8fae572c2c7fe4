package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;

/**
 * The threads for work that has no waiting caller to run on.
 *
 * @param context wraps a task so that it runs under the context of the thread that wrapped it
 */
record Background(Executor threads, UnaryOperator<Runnable> context, Runnable shutdown) {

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

    /** Returns an executor for tasks that follow one another, under the context that this thread has now. */
    Executor underThisContext() {
        Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
        Runnable next = context.apply(() -> tasks.remove().run());
        return task -> {
            tasks.add(task);
            threads.execute(next);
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
}
