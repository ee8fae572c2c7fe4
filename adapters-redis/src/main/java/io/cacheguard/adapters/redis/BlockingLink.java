package io.cacheguard.adapters.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.BackendException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;

/**
 * A link on Spring Data's blocking {@link RedisConnection}. After a connection has failed or fallen silent, commands fail at
 * once until Redis answers again. On a Cluster they go on, since one server says nothing about the others.
 *
 * <p>Every command on keys is sent as a script. Redisson would send a plain read to a replica, and split a {@code DEL} on a
 * Cluster into one for each key.
 */
final class BlockingLink implements Link {

    private static final Script DEL = Script.load("del");
    private static final byte[][] NO_ARGS = {};
    private static final Duration LAST_COMMANDS_LIMIT = Duration.ofMillis(500);

    /** One period of use of a factory. It has no equality, so that a late failure cannot end the next period. */
    private static final class Session {

        final RedisConnectionFactory factory;

        Session(RedisConnectionFactory factory) {
            this.factory = factory;
        }
    }

    private final BlockingDriver driver;
    private final KeyLayout layout;
    private final BlockingDriver.Subscriber subscriber;
    private final BlockingCalls calls = new BlockingCalls();
    private final ScheduledExecutorService upkeep = Executors.newSingleThreadScheduledExecutor(BlockingCalls.THREADS);
    private final AtomicReference<@Nullable Session> session = new AtomicReference<>();
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private final Thread connector = BlockingCalls.THREADS.newThread(this::keepConnected);
    private volatile boolean closed;
    private volatile boolean sharded = true;
    private volatile BackendException notConnected = new BackendException("Not connected to Redis");

    /** Returns once the first attempts to connect and to subscribe have ended, either way. */
    BlockingLink(BlockingDriver driver, KeyLayout layout, BlockingDriver.Subscriber subscriber) {
        this.driver = driver;
        this.layout = layout;
        this.subscriber = subscriber;
        connector.start();
        firstAttempt
                .thenCompose(
                        _ -> session.get() != null ? subscriber.firstAttempt().thenAccept(_ -> {}) : firstAttempt)
                .completeOnTimeout(null, FIRST_CONNECT_LIMIT.toMillis(), MILLISECONDS)
                .join();
    }

    @Override
    public CompletionStage<List<Object>> eval(Script script, byte[][] keys, byte[][] args) {
        return send(redis -> evalOn(redis, script, keys, args));
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> mget(byte[]... keys) {
        return eval(Script.MGET, keys, NO_ARGS)
                .thenApply(replies -> replies.stream()
                        .map(reply -> Optional.ofNullable((byte[]) reply))
                        .toList());
    }

    @Override
    public CompletionStage<?> del(byte[]... keys) {
        return eval(DEL, keys, NO_ARGS);
    }

    @Override
    public CompletionStage<?> publish(byte[] channel, byte[] message) {
        return send(redis -> redis.publish(channel, message));
    }

    @Override
    public CompletionStage<Void> findKeys(byte[] pattern, int batch, Function<List<byte[]>, CompletionStage<?>> each) {
        ScriptKeySearch search = new ScriptKeySearch(this, layout, pattern, batch, each);
        return driver.cluster()
                ? send(redis -> ((RedisClusterConnection) redis)
                                .clusterCommands()
                                .clusterGetNodes())
                        .thenCompose(search::onCluster)
                : search.onOneServer();
    }

    @Override
    public boolean sharded() {
        return sharded;
    }

    /** The library replaces its pooled connections without a word. */
    @Override
    public boolean reportsDisconnects() {
        return false;
    }

    @Override
    public Runnable repeat(Duration period, Runnable task) {
        Future<?> repeating = upkeep.scheduleWithFixedDelay(task, period.toNanos(), period.toNanos(), NANOSECONDS);
        return () -> repeating.cancel(false);
    }

    @Override
    public void close() {
        upkeep.shutdownNow();
        // A command that was given just before, such as the release of a lock, may not have left its thread yet.
        calls.awaitIdle(LAST_COMMANDS_LIMIT);
        closed = true;
        subscriber.close();
        connector.interrupt();
        end(session.get());
    }

    private <T> CompletionStage<T> send(Function<RedisConnection, T> command) {
        if (closed) {
            return failedFuture(new BackendException("The Redis store is closed"));
        }
        Session used = session.get();
        if (used == null) {
            return failedFuture(notConnected);
        }
        return call(used.factory, command).exceptionally(failure -> {
            Throwable cause = unwrapped(failure);
            // A master that was demoted may keep its connections, while its address already leads to the new one.
            if (!driver.cluster() && (unreachable(cause) || ErrorReply.READONLY.caused(cause))) {
                end(used);
            }
            throw new BackendException("A Redis command failed", NestedExceptionUtils.getMostSpecificCause(cause));
        });
    }

    private <T> CompletableFuture<T> call(RedisConnectionFactory factory, Function<RedisConnection, T> command) {
        return calls.run(() -> {
            try (RedisConnection connection = factory.getConnection()) {
                return command.apply(connection);
            }
        });
    }

    private static List<Object> evalOn(RedisConnection redis, Script script, byte[][] keys, byte[][] args) {
        byte[][] both = Stream.concat(Stream.of(keys), Stream.of(args)).toArray(byte[][]::new);
        try {
            return requireNonNull(
                    redis.scriptingCommands().evalSha(script.digest(), ReturnType.MULTI, keys.length, both));
        } catch (RuntimeException e) {
            if (!ErrorReply.NOSCRIPT.caused(e)) {
                throw e;
            }
            return requireNonNull(redis.scriptingCommands().eval(script.source(), ReturnType.MULTI, keys.length, both));
        }
    }

    /** Runs on the connector until the link is closed. A factory that has yet to reach Redis is kept for the next attempt. */
    private void keepConnected() {
        RedisConnectionFactory untried = null;
        try {
            while (true) {
                try {
                    if (session.get() == null) {
                        untried = untried != null ? untried : driver.open();
                        sharded = driver.cluster() || refusesTwoSlots(untried);
                        session.set(new Session(untried));
                        untried = null;
                    }
                } catch (RuntimeException e) {
                    notConnected = new BackendException(
                            "Cannot connect to Redis", NestedExceptionUtils.getMostSpecificCause(e));
                }
                firstAttempt.complete(null);
                Thread.sleep(CONNECT_EVERY);
            }
        } catch (InterruptedException byClose) {
            end(session.get());
            if (untried != null) {
                driver.release(untried);
            }
        }
    }

    private boolean refusesTwoSlots(RedisConnectionFactory factory) {
        try {
            call(factory, redis -> evalOn(redis, Script.MGET, layout.keysInTwoSlots(), NO_ARGS))
                    .join();
            return false;
        } catch (CompletionException e) {
            if (ErrorReply.showsShards(e)) {
                return true;
            }
            throw e;
        }
    }

    private void end(@Nullable Session ended) {
        if (ended != null && session.compareAndSet(ended, null)) {
            // Closing a pool may block, and this may be the JDK's one thread for timeouts.
            BlockingCalls.THREADS.newThread(() -> driver.release(ended.factory)).start();
        }
    }

    private static Throwable unwrapped(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private static boolean unreachable(Throwable failure) {
        return failure instanceof TimeoutException
                || failure instanceof QueryTimeoutException
                || failure instanceof DataAccessResourceFailureException
                || NestedExceptionUtils.getMostSpecificCause(failure) instanceof IOException;
    }
}
