package io.cacheguard.adapters.redis;

import static io.cacheguard.adapters.redis.Link.SILENCE_LIMIT;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BackendException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Runs blocking calls to Redis on a bounded number of virtual threads, each for a bounded time. */
final class BlockingCalls {

    static final ThreadFactory THREADS = Thread.ofVirtual()
            .name("cacheguard-redis-", 1)
            .inheritInheritableThreadLocals(false)
            .factory();

    /** Most of these wait for one of the library's few connections. */
    private static final int MAX_CALLS = 20_000;

    private final Semaphore permits = new Semaphore(MAX_CALLS);

    /** A call that takes too long fails with a {@link TimeoutException} and is interrupted, so that it is not sent much later. */
    <T> CompletableFuture<T> run(Supplier<T> call) {
        if (!permits.tryAcquire()) {
            return failedFuture(new BackendException("Too many calls are waiting for Redis"));
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = THREADS.newThread(() -> {
            try {
                result.complete(call.get());
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            } finally {
                permits.release();
            }
        });
        thread.start();
        return result.orTimeout(SILENCE_LIMIT.toMillis(), MILLISECONDS).whenComplete((_, failure) -> {
            if (failure instanceof TimeoutException) {
                thread.interrupt();
            }
        });
    }

    /** Waits until no call is running, or the time is up. */
    void awaitIdle(Duration limit) {
        try {
            if (permits.tryAcquire(MAX_CALLS, limit.toMillis(), MILLISECONDS)) {
                permits.release(MAX_CALLS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
