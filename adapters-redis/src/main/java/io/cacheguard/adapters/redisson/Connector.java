package io.cacheguard.adapters.redisson;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BackendException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * Creates the client in the background, again and again until Redis answers; from then on it reconnects by itself.
 * Redisson's own lazy start would do this on the thread of a caller.
 */
final class Connector implements AutoCloseable {

    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 4000;
    private static final long CLOSE_LIMIT_MILLIS = 500;

    private final Config config;
    private final ScheduledExecutorService background;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private volatile @Nullable RedissonClient client;
    private volatile @Nullable RuntimeException lastFailure;
    private volatile boolean closed;

    Connector(Config config, ScheduledExecutorService background) {
        this.config = config;
        this.background = background;
    }

    /** Starts connecting. The result completes after the first attempt, however that went. */
    CompletableFuture<Void> open() {
        background.execute(() -> attempt(FIRST_PAUSE_MILLIS));
        return firstAttempt;
    }

    /** Returns the client, or throws a {@link BackendException} that says why there is none. */
    RedissonClient client() {
        RedissonClient current = client;
        if (current != null) {
            return current;
        }
        if (closed) {
            throw new BackendException("The Redisson lock is closed");
        }
        RuntimeException cause = lastFailure;
        String message = "Redisson has not connected yet";
        throw cause == null ? new BackendException(message) : new BackendException(message, cause);
    }

    @Override
    public synchronized void close() {
        closed = true;
        RedissonClient current = client;
        client = null;
        if (current != null) {
            current.shutdown(0, CLOSE_LIMIT_MILLIS, MILLISECONDS);
        }
    }

    private void attempt(long pause) {
        try {
            adopt(Redisson.create(config));
        } catch (RuntimeException e) {
            lastFailure = e;
            var _ = background.schedule(() -> attempt(Math.min(2 * pause, LONGEST_PAUSE_MILLIS)), pause, MILLISECONDS);
        } finally {
            firstAttempt.complete(null);
        }
    }

    private synchronized void adopt(RedissonClient connected) {
        client = connected;
        if (closed) {
            close();
        }
    }
}
