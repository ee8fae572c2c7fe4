package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.BackendException;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * One connection for commands and one for messages. Lettuce restores them when they break; this class makes them when
 * Redis was down at the start, and replaces them when they fall silent. Without them, commands fail at once.
 *
 * <p>On a Cluster, one silent server is no reason to do without the others: the connections stay in use until new ones
 * are there.
 */
final class LettuceLink implements Link {

    private static final Duration PING_EVERY = Duration.ofSeconds(1);

    private record Connections(
            LettuceClient.Connection commands, StatefulRedisPubSubConnection<byte[], byte[]> messages) {}

    private final LettuceClient client;
    private final KeyLayout layout;
    private final Map<String, Consumer<byte[]>> channels;
    private final Runnable disconnected;
    private final ScheduledExecutorService upkeep;
    private final AtomicReference<@Nullable Connections> connections = new AtomicReference<>();
    private volatile @Nullable Connections suspect;
    private volatile boolean sharded = true;
    private volatile BackendException notConnected = new BackendException("Not connected to Redis");

    /**
     * Returns once the first attempt to connect has ended, either way.
     *
     * @param disconnected called between the last reply from one master and the first from the next, unless sharded
     */
    LettuceLink(LettuceClient client, KeyLayout layout, Map<String, Consumer<byte[]>> channels, Runnable disconnected) {
        this.disconnected = disconnected;
        this.client = client;
        this.layout = layout;
        this.channels = channels;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("cacheguard-redis-");
        threads.setDaemon(true);
        // Connecting may block one thread for seconds, while locks are renewed on the other.
        this.upkeep = Executors.newScheduledThreadPool(2, threads);
        CompletableFuture.runAsync(this::connect, upkeep)
                .thenRun(() -> repeat(CONNECT_EVERY, this::connect))
                .completeOnTimeout(null, FIRST_CONNECT_LIMIT.toMillis(), MILLISECONDS)
                .join();
        repeat(PING_EVERY, this::ping);
    }

    @Override
    public CompletionStage<List<Object>> eval(Script script, byte[][] keys, byte[][] args) {
        return send(redis -> redis.commands()
                .<List<Object>>evalsha(script.digest(), ScriptOutputType.MULTI, keys, args)
                .exceptionallyCompose(failure -> failure instanceof RedisNoScriptException
                        ? redis.commands().eval(script.source(), ScriptOutputType.MULTI, keys, args)
                        : failedFuture(failure)));
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> mget(byte[]... keys) {
        return send(redis -> redis.commands().mget(keys)).thenApply(replies -> {
            List<Optional<byte[]>> found = new ArrayList<>(replies.size());
            replies.forEach(reply -> found.add(reply.optional()));
            return found;
        });
    }

    @Override
    public CompletionStage<?> del(byte[]... keys) {
        return send(redis -> redis.commands().del(keys));
    }

    @Override
    public CompletionStage<?> publish(byte[] channel, byte[] message) {
        return send(redis -> redis.commands().publish(channel, message));
    }

    @Override
    public CompletionStage<Void> findKeys(byte[] pattern, int batch, Function<List<byte[]>, CompletionStage<?>> each) {
        LettuceKeySearch search = new LettuceKeySearch(pattern, batch, each);
        return send(search::run);
    }

    @Override
    public boolean sharded() {
        return sharded;
    }

    /** Behind one address of a sharded Redis, a shard can be replaced while no connection breaks. */
    @Override
    public boolean reportsDisconnects() {
        return !sharded;
    }

    /** Sends a command. Whatever goes wrong fails the stage with a {@link BackendException}. */
    private <T> CompletionStage<T> send(Function<LettuceClient.Connection, CompletionStage<T>> command) {
        Connections used = connections.get();
        if (used == null) {
            return failedFuture(notConnected);
        }
        return completedFuture(used.commands()).thenCompose(command).exceptionally(failure -> {
            Throwable cause =
                    failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
            if (cause instanceof BackendException ofAnotherCommand) {
                throw ofAnotherCommand;
            }
            // A master that was demoted may keep its connections, while its address already leads to the new one.
            boolean demoted = ErrorReply.READONLY.caused(cause);
            if (demoted || cause instanceof RedisCommandTimeoutException) {
                replace(used);
            }
            throw new BackendException("A Redis command failed", cause);
        });
    }

    @Override
    public Runnable repeat(Duration period, Runnable task) {
        Future<?> repeating = upkeep.scheduleWithFixedDelay(task, period.toNanos(), period.toNanos(), NANOSECONDS);
        return () -> repeating.cancel(false);
    }

    @Override
    public synchronized void close() {
        if (!upkeep.isShutdown()) {
            upkeep.shutdownNow();
            notConnected = new BackendException("The Redis store is closed");
            connections.set(null);
            client.close();
        }
    }

    private void connect() {
        Connections current = connections.get();
        if (current != null && !current.equals(suspect)) {
            return;
        }
        try {
            StatefulRedisPubSubConnection<byte[], byte[]> messages = client.connectSubscriber();
            try {
                subscribe(messages);
                LettuceClient.Connection commands = client.connect();
                connections.set(new Connections(client.cluster() ? commands : watched(examined(commands)), messages));
            } catch (RuntimeException e) {
                messages.close();
                throw e;
            }
            if (current != null) {
                retire(current);
            }
        } catch (RuntimeException e) {
            notConnected =
                    new BackendException("Cannot connect to Redis", NestedExceptionUtils.getMostSpecificCause(e));
        }
    }

    /** Nothing else is ever sent on the connection for messages, so nothing else would show that it is half-open. */
    private void ping() {
        Connections used = connections.get();
        if (used != null) {
            used.messages().async().ping().exceptionally(failure -> {
                if (failure instanceof RedisCommandTimeoutException) {
                    replace(used);
                }
                return null;
            });
        }
    }

    /** Finds out whether the server takes a script over two slots. Closes the connection if there is no answer. */
    private LettuceClient.Connection examined(LettuceClient.Connection connection) {
        try {
            connection
                    .commands()
                    .eval(Script.MGET.source(), ScriptOutputType.MULTI, layout.keysInTwoSlots())
                    .toCompletableFuture()
                    .join();
            sharded = false;
        } catch (RuntimeException e) {
            if (!(e.getCause() instanceof RedisCommandExecutionException)) {
                connection.handle().close();
                throw e;
            }
            sharded = ErrorReply.showsShards(e);
        }
        return connection;
    }

    private LettuceClient.Connection watched(LettuceClient.Connection connection) {
        connection.handle().addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
                disconnected.run();
            }
        });
        disconnected.run();
        return connection;
    }

    private void subscribe(StatefulRedisPubSubConnection<byte[], byte[]> messages) {
        messages.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] channel, byte[] message) {
                requireNonNull(channels.get(new String(channel, UTF_8))).accept(message);
            }
        });
        messages.sync()
                .subscribe(channels.keySet().stream()
                        .map(name -> name.getBytes(UTF_8))
                        .toArray(byte[][]::new));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A connection that will not close is as good as closed.
    private void replace(Connections silent) {
        if (client.cluster()) {
            if (silent.equals(connections.get())) {
                suspect = silent;
            }
        } else if (connections.compareAndSet(silent, null)) {
            silent.commands().handle().closeAsync();
            silent.messages().closeAsync();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // As above.
    private void retire(Connections replaced) {
        replaced.messages().closeAsync();
        // By then, each command that is on its way has been answered or has timed out.
        upkeep.schedule(replaced.commands().handle()::closeAsync, SILENCE_LIMIT.toMillis(), MILLISECONDS);
    }
}
