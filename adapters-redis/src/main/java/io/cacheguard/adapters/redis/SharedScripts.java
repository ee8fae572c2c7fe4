package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs the two scripts for shared entries, and learns from their replies who the servers are and what their clocks say. */
final class SharedScripts {
    private static final Script OPERATIONS = Script.load("server", "shared-clears", "shared");
    private static final Script FENCE = Script.load("server", "shared-clears", "shared-fence");
    private static final int ARGUMENTS = 6;
    private static final int MAX_SERVERS = 1000;

    /** One operation of shared.lua. It has no equality, so that a lane never lets two callers share one. */
    static final class Operation {
        final byte[][] keys;
        final String name;
        final long writer;
        final Object[] arguments;

        Operation(SharedKey key, String name, long writer, Object... arguments) {
            this.keys = SharedLayout.keys(key);
            this.name = name;
            this.writer = writer;
            this.arguments = arguments;
        }
    }

    /**
     * A server as its replies show it.
     *
     * @param ahead no more than its clock is ahead of this node's ticker, in microseconds
     */
    record Server(String id, long ahead) {

        /** Returns a time on its clock that is no later than the ticker's, and later than all that it had answered by then. */
        long timeAt(long nanos) {
            return Math.floorDiv(nanos, 1000) + ahead;
        }
    }

    record Reply(Server server, List<?> fields) {
        long number(int index) {
            return (Long) fields.get(index);
        }

        byte @Nullable [] bytes(int index) {
            return fields.get(index) instanceof byte[] bytes ? bytes : null;
        }
    }

    private final Link link;
    private final Ticker ticker;
    private final Nonces nonces = new Nonces();
    private final Lane<Operation, Reply> operations;
    private final Map<String, Server> servers = new ConcurrentHashMap<>();
    private volatile @Nullable Server last;

    SharedScripts(Link link, Ticker ticker) {
        this.link = link;
        this.ticker = ticker;
        this.operations = Lane.ordered(link, operation -> operation.keys[0], this::send);
    }

    /** Returns the server that has every key, unless there are several or it has not answered on this connection. */
    @Nullable
    Server only() {
        return link.sharded() ? null : last;
    }

    void disconnected() {
        last = null;
    }

    CompletionStage<Reply> run(Operation operation) {
        return run(List.of(operation)).thenApply(List::getFirst);
    }

    CompletionStage<List<Reply>> run(List<Operation> batch) {
        return operations.submit(batch);
    }

    CompletionStage<Reply> onClears(String action, long writer, byte[] key, long lookBackMicros) {
        long sentAt = ticker.nanos();
        return FENCE.call()
                .key(SharedLayout.CLEARS)
                .arg(action)
                .arg(HexFormat.of().toHexDigits(writer))
                .arg(key)
                .arg(lookBackMicros)
                .sendOn(link)
                .thenApply(reply -> new Reply(server(reply, sentAt), reply.subList(2, 3)));
    }

    private CompletionStage<List<Reply>> send(List<Operation> batch) {
        Script.Call call = OPERATIONS.call().arg(SharedLayout.SIGNALS).arg(nonces.next());
        for (Operation operation : batch) {
            for (byte[] key : operation.keys) {
                call.key(key);
            }
            call.arg(operation.name).arg(HexFormat.of().toHexDigits(operation.writer));
            for (int i = 0; i < ARGUMENTS; i++) {
                call.arg(encode(i < operation.arguments.length ? operation.arguments[i] : ""));
            }
        }
        if (!link.sharded()) {
            call.key(SharedLayout.CLEARS);
        }
        long sentAt = ticker.nanos();
        return call.sendOn(link).thenApply(reply -> {
            Server server = server(reply, sentAt);
            List<Reply> replies = new ArrayList<>(batch.size());
            reply.subList(2, reply.size()).forEach(fields -> replies.add(new Reply(server, (List<?>) fields)));
            return replies;
        });
    }

    private static byte[] encode(Object argument) {
        return switch (argument) {
            case byte[] bytes -> bytes;
            case Boolean flag -> new byte[] {(byte) (flag ? '1' : '0')};
            case Duration length -> encode(length.isPositive() ? Math.max(1, length.toMillis()) : 0);
            default -> argument.toString().getBytes(US_ASCII);
        };
    }

    /** The server read its clock between the sending and now. An estimate that this rules out has drifted, and is replaced. */
    private Server server(List<Object> reply, long sentAt) {
        long time = (Long) reply.get(1);
        long least = time - Math.floorDiv(ticker.nanos(), 1000);
        long most = time - Math.floorDiv(sentAt, 1000);
        if (servers.size() > MAX_SERVERS) {
            servers.clear();
        }
        String id = new String((byte[]) reply.getFirst(), US_ASCII);
        Server server = servers.merge(
                id,
                new Server(id, least),
                (known, seen) -> known.ahead() >= least && known.ahead() <= most ? known : seen);
        last = server;
        return server;
    }
}
