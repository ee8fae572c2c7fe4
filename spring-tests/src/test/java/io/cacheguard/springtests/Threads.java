package io.cacheguard.springtests;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.awaitility.Awaitility;

/** Runs calls beside a scenario, and waits for them within a bound. */
final class Threads {

    /** How long a test waits for something that must happen. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Has as many threads as tasks. They inherit no thread-local values. */
    static final Executor POOL = Executors.newCachedThreadPool(Thread.ofPlatform()
            .daemon()
            .inheritInheritableThreadLocals(false)
            .name("scenario-", 0)
            .factory());

    private Threads() {}

    static <T> CompletableFuture<T> inBackground(Callable<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        POOL.execute(() -> {
            try {
                result.complete(call.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    /** Makes the call on another thread, and so outside the caller's transaction. */
    static <T> T elsewhere(Callable<T> call) {
        return resultOf(inBackground(call));
    }

    /** Returns the future's result, or throws its unchecked exception as it is. */
    static <T> T resultOf(Future<T> future) {
        try {
            return future.get(PATIENCE.toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new IllegalStateException("A call did not end", e);
        }
    }

    /**
     * Returns when the future is done, or after half a second. Nothing shows from outside that a caller has begun to wait for
     * another's load, so this gives it time to. A scenario must be right even if the time was too short.
     */
    static void giveTime(CompletableFuture<?> future) {
        future.handle((_, _) -> true)
                .completeOnTimeout(false, 500, MILLISECONDS)
                .join();
    }

    static void waitFor(CountDownLatch latch) {
        try {
            if (!latch.await(PATIENCE.toMillis(), MILLISECONDS)) {
                throw new IllegalStateException(latch.getCount() + " callers did not arrive");
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void waitUntil(Callable<Boolean> condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .until(condition);
    }
}
