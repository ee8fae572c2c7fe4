package io.cacheguard.adapters.redis;

import io.cacheguard.domain.BackendException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * The commands that the store sends to the masters of one Redis, whatever the client library. No command blocks or
 * throws: whatever goes wrong fails the stage with a {@link BackendException}. Two commands may overtake each other,
 * unless the second is sent after the reply to the first.
 */
interface Link extends AutoCloseable {

    /** A connection that is silent for this long is taken for half-open. Callers have given up much earlier. */
    Duration SILENCE_LIMIT = Duration.ofSeconds(3);

    Duration CONNECT_EVERY = Duration.ofMillis(250);

    /** How long the making of a link waits for its first attempt to connect. */
    Duration FIRST_CONNECT_LIMIT = Duration.ofSeconds(10);

    /** Runs a script with at least one key. Its list holds {@code Long}, {@code byte[]}, null and lists of these. */
    CompletionStage<List<Object>> eval(Script script, byte[][] keys, byte[][] args);

    CompletionStage<List<Optional<byte[]>>> mget(byte[]... keys);

    CompletionStage<?> del(byte[]... keys);

    CompletionStage<?> publish(byte[] channel, byte[] message);

    /**
     * Passes on the keys of all masters that match a pattern, and waits for each batch's stage before it finds the next.
     * No batch is empty, and a key may come twice.
     *
     * @param batch the {@code COUNT} of each {@code SCAN}, or 0 to use {@code KEYS}
     */
    CompletionStage<Void> findKeys(byte[] pattern, int batch, Function<List<byte[]>, CompletionStage<?>> each);

    /**
     * Tells whether a command must keep to one slot: on a Cluster, and on a server that was given by host and port but
     * refuses two slots. It is true until Redis has first been reached, so callers ask each time.
     */
    boolean sharded();

    /**
     * Tells whether the link's {@code disconnected} callback always runs between the last reply from one master and the
     * first from the next. It is false until Redis has first been reached, so callers ask each time.
     */
    boolean reportsDisconnects();

    /** Runs a short task again and again, until the result is run to cancel it or the link is closed. */
    Runnable repeat(Duration period, Runnable task);

    @Override
    void close();
}
