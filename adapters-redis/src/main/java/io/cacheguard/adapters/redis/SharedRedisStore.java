package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.adapters.redis.SharedScripts.Operation;
import io.cacheguard.adapters.redis.SharedScripts.Reply;
import io.cacheguard.adapters.redis.SharedScripts.Server;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * Shared entries in Redis. A hit is one {@code MGET} of the value and its header, and all else is an operation of shared.lua.
 *
 * <p>On one server, that script looks at the recent clears itself. With shards they are out of its reach. There a fill or a put
 * first has some state beside its key, and then asks for the clears, while a clear first records itself, and then visits those
 * states. So one of the two always sees the other.
 */
final class SharedRedisStore implements SharedStore {
    private static final int SERVER_LENGTH = 12;
    private static final int NOTE_AT = SERVER_LENGTH + 1 + 16;
    private static final int KEYS_PER_SWEEP = 500;
    private static final long NOBODY = 0;
    private static final long NONE = 0;

    /** A time so long ago that nothing is remembered of it. */
    private static final long UNKNOWN = 1;

    private static final CompletionStage<?> DONE = completedFuture(null);

    private final Link link;
    private final SharedMessages messages;
    private final Ticker ticker = Ticker.system();
    private final SharedScripts scripts;
    private final Lane<SharedKey, Optional<Found>> reads;

    SharedRedisStore(Link link, SharedMessages messages) {
        this.link = link;
        this.messages = messages;
        this.scripts = new SharedScripts(link, ticker);
        this.reads = new Lane<>(link, SharedKey::bytes, this::sendReads);
        messages.attach(link, scripts::disconnected);
    }

    @Override
    public CompletionStage<Void> probe() {
        SharedKey key = new SharedKey("cacheguard::probe:" + messages.address);
        Duration moment = Duration.ofSeconds(1);
        return fence(key, NOBODY, false)
                .thenCompose(_ -> scripts.onClears("keeps", NOBODY, key.bytes(), 0))
                .thenCompose(_ -> scripts.run(List.of(
                        new Operation(key, "put", NOBODY, "", "", moment, UNKNOWN, UNKNOWN),
                        new Operation(key, "put", NOBODY, "", "", moment, NONE, NONE),
                        new Operation(key, "read", NOBODY, moment, "", NONE))))
                .thenCompose(_ -> link.mget(key.bytes(), SharedLayout.header(key.bytes())))
                .thenCompose(
                        _ -> link.publish(SharedLayout.inbox(messages.address).getBytes(US_ASCII), new byte[0]))
                .thenAccept(_ -> {});
    }

    @Override
    public CompletionStage<Optional<Found>> read(SharedKey key, Duration idleTtl, Duration copyFor) {
        return idleTtl.isZero() && copyFor.isZero() && link.reportsDisconnects() && scripts.only() != null
                ? reads.submit(List.of(key)).thenApply(List::getFirst)
                : scripts.run(new Operation(key, "read", NOBODY, idleTtl, messages.address, copyFor))
                        .thenApply(reply -> Optional.ofNullable(value(reply, 0))
                                .map(value -> new Found(value, Duration.ofMillis(reply.number(2)))));
    }

    @Override
    public CompletionStage<Claimed> claim(Claim claim) {
        return scripts.run(
                        new Operation(claim.key(), "claim", NOBODY, claim.replacing(), claim.lead(), claim.keptFor()))
                .thenApply(reply -> new Claimed(
                        value(reply, 0),
                        reply.fields().get(2) instanceof byte[] id ? new Ticket(new String(id, US_ASCII)) : null,
                        reply.number(3) == 1,
                        age(reply.number(4)),
                        value(reply, 6),
                        requireNonNull(age(reply.number(8))),
                        age(reply.number(5))));
    }

    @Override
    public CompletionStage<Void> renew(SharedKey key, Ticket ticket, Duration lead) {
        return scripts.run(new Operation(key, "renew", NOBODY, ticket.id(), lead))
                .thenAccept(_ -> {});
    }

    @Override
    public CompletionStage<Filled> fill(Fill fill) {
        return send("fill", fill, NOBODY)
                .thenApply(reply -> Filled.valueOf(new String(requireNonNull(reply.bytes(0)), US_ASCII)));
    }

    @Override
    public CompletionStage<Void> stage(Fill fill, long writer) {
        return send("stageFill", fill, writer).thenAccept(_ -> {});
    }

    private CompletionStage<Reply> send(String operation, Fill fill, long writer) {
        long from = fill.dataFrom().orElse(fill.claimedAt());
        CompletionStage<Long> dataFrom = fill.dataFrom().isEmpty()
                ? completedFuture(NONE)
                : serverOf(fill.key()).thenApply(server -> server.timeAt(from));
        return dataFrom.thenCompose(time ->
                        clearedElsewhere(fill.key(), NOBODY, from).thenApply(end -> end - from >= 0 ? UNKNOWN : time))
                .thenCompose(time -> scripts.run(new Operation(
                        fill.key(),
                        operation,
                        writer,
                        fill.ticket().id(),
                        fill.bytes(),
                        fill.note(),
                        fill.ttl(),
                        fill.keepFor(),
                        time)));
    }

    @Override
    public CompletionStage<Void> release(SharedKey key, Ticket ticket) {
        return scripts.run(new Operation(key, "release", NOBODY, ticket.id())).thenAccept(_ -> {});
    }

    @Override
    public CompletionStage<List<Written>> write(List<Write> writes, long writer) {
        List<CompletableFuture<Operation>> prepared = writes.stream()
                .map(write -> operation(write, writer).toCompletableFuture())
                .toList();
        return all(prepared)
                .thenCompose(_ -> scripts.run(
                        prepared.stream().map(CompletableFuture::join).toList()))
                .thenApply(replies -> {
                    List<Written> results = new ArrayList<>(replies.size());
                    replies.forEach(reply ->
                            results.add(written(writes.get(results.size()).key(), reply)));
                    return results;
                });
    }

    @Override
    public CompletionStage<Void> fence(SharedKey pattern, long writer, boolean running) {
        return scripts.onClears(running ? "begin" : "end", writer, new SharedKey(pattern.literalPrefix()).bytes(), 0)
                .thenAccept(_ -> {});
    }

    @Override
    public CompletionStage<Written> sweep(SharedKey pattern, int batch, long writer, Spare spare) {
        Sweep sweep = new Sweep(writer, spare);
        CompletionStage<Boolean> visitsStates = link.sharded()
                ? completedFuture(true)
                : scripts.onClears("keeps", NOBODY, new byte[0], 0).thenApply(reply -> reply.number(0) == 1);
        return visitsStates
                .thenCompose(wanted -> wanted
                        ? sweep.over(SharedLayout.beside(pattern), batch, SharedLayout::entryOf)
                        : completedFuture(null))
                .thenCompose(_ -> sweep.over(pattern.bytes(), batch, SharedKey::of))
                .thenApply(_ -> new Written(sweep.found.get(), null, all(List.copyOf(sweep.copies))));
    }

    @Override
    public Subscription listen(Listener listener) {
        return messages.listen(listener);
    }

    private final class Sweep {
        final AtomicBoolean found = new AtomicBoolean();
        final Queue<CompletableFuture<?>> copies = new ConcurrentLinkedQueue<>();
        private final long writer;
        private final Spare spare;

        Sweep(long writer, Spare spare) {
            this.writer = writer;
            this.spare = spare;
        }

        /** Takes a few keys at a time, so that other callers' operations come in between. */
        CompletionStage<Void> over(byte[] pattern, int batch, Function<byte[], SharedKey> entry) {
            return link.findKeys(pattern, batch, keys -> {
                CompletionStage<?> last = DONE;
                for (List<SharedKey> part : keys.stream()
                        .map(entry)
                        .filter(SharedLayout::isEntry)
                        .gather(Gatherers.windowFixed(KEYS_PER_SWEEP))
                        .toList()) {
                    last = last.thenCompose(_ -> remove(part));
                }
                return last;
            });
        }

        private CompletionStage<Void> remove(List<SharedKey> keys) {
            return scripts.run(keys.stream()
                            .map(key -> new Operation(key, "sweep", writer, spare))
                            .toList())
                    .thenAccept(replies -> {
                        for (int i = 0; i < keys.size(); i++) {
                            Written written = written(keys.get(i), replies.get(i));
                            found.compareAndSet(false, written.existed());
                            if (!written.copiesDropped().equals(DONE)) {
                                copies.add(written.copiesDropped().toCompletableFuture());
                            }
                        }
                    });
        }
    }

    private CompletionStage<Operation> operation(Write write, long writer) {
        SharedKey key = write.key();
        return switch (write) {
            case Evict evict -> completedFuture(new Operation(key, "evict", writer, evict.spare()));
            case Pause pause -> completedFuture(new Operation(key, "pause", writer, pause.begins()));
            case PutIfAbsent put ->
                completedFuture(new Operation(key, "putIfAbsent", writer, put.bytes(), put.note(), put.ttl()));
            case Put put -> operation("put", put, writer);
            case Confirm confirm -> operation("confirm", confirm.put(), writer);
            case Stage stage ->
                completedFuture(new Operation(key, "stage", writer, stage.bytes(), stage.note(), stage.ttl()));
            case Withdraw _ -> completedFuture(new Operation(key, "withdraw", writer));
        };
    }

    private CompletionStage<Operation> operation(String name, Put put, long writer) {
        if (put.begun().isEmpty()) {
            return completedFuture(put(name, put, writer, NONE, NONE, ""));
        }
        long begun = put.begun().orElseThrow();
        OptionalLong dataFrom = put.dataFrom();
        long from = dataFrom.orElse(begun);
        return serverOf(put.key())
                .thenCompose(server -> clearedElsewhere(put.key(), writer, from)
                        .thenApply(end -> end - begun >= 0
                                ? new Operation(put.key(), "evict", writer, Spare.NOTHING)
                                : put(
                                        name,
                                        put,
                                        writer,
                                        server.timeAt(begun),
                                        dataFrom.isEmpty() || end - from >= 0 ? UNKNOWN : server.timeAt(from),
                                        server.id())));
    }

    private static Operation put(String name, Put put, long writer, long begun, long dataFrom, String clock) {
        return new Operation(put.key(), name, writer, put.bytes(), put.note(), put.ttl(), begun, dataFrom, clock);
    }

    /** With shards, it also leaves the state that a clear will visit. */
    private CompletionStage<Server> serverOf(SharedKey key) {
        Server only = scripts.only();
        return only != null
                ? completedFuture(only)
                : scripts.run(new Operation(key, "touch", NOBODY)).thenApply(Reply::server);
    }

    /** Gives when the key's last clear ended, on the ticker. It is before {@code from} if there was none, or there are no shards. */
    private CompletionStage<Long> clearedElsewhere(SharedKey key, long writer, long from) {
        if (!link.sharded()) {
            return completedFuture(from - 1);
        }
        long lookBack = (ticker.nanos() - from + LONGEST_PAUSE.toNanos()) / 1000;
        return scripts.onClears("last", writer, key.bytes(), lookBack)
                .thenApply(reply -> reply.number(0) == 0
                        ? from - 1
                        : from + 1000 * (reply.number(0) - reply.server().timeAt(from)));
    }

    private Written written(SharedKey key, Reply reply) {
        if (reply.number(0) < 0) {
            throw new BackendException("Redis is out of memory");
        }
        List<CompletableFuture<Void>> holders = new ArrayList<>();
        for (int i = 2; i < reply.fields().size(); i += 2) {
            holders.add(messages.tell(new String(requireNonNull(reply.bytes(i)), US_ASCII), key, reply.number(i + 1)));
        }
        return new Written(reply.number(0) == 1, reply.bytes(1), holders.isEmpty() ? DONE : all(holders));
    }

    private CompletionStage<List<Optional<Found>>> sendReads(List<SharedKey> keys) {
        byte[][] names = new byte[2 * keys.size()][];
        for (int i = 0; i < keys.size(); i++) {
            names[2 * i] = keys.get(i).bytes();
            names[2 * i + 1] = SharedLayout.header(names[2 * i]);
        }
        return link.mget(names).thenApply(replies -> {
            // After a disconnection nobody knows who answered, and so every header is doubtful.
            Server server = scripts.only();
            List<Optional<Found>> found = new ArrayList<>(keys.size());
            for (int i = 0; i < names.length; i += 2) {
                byte[] header = replies.get(i + 1).orElse(null);
                found.add(replies.get(i).map(bytes -> new Found(value(bytes, header, server), Duration.ZERO)));
            }
            return found;
        });
    }

    private static @Nullable SharedValue value(Reply reply, int index) {
        return reply.fields().get(index) instanceof byte[] bytes
                ? value(bytes, reply.bytes(index + 1), reply.server())
                : null;
    }

    private static SharedValue value(byte[] bytes, byte @Nullable [] header, @Nullable Server server) {
        if (header == null || header.length < NOTE_AT) {
            return new SharedValue(bytes, null, false, false);
        }
        boolean sure = server != null
                && header[SERVER_LENGTH] != '1'
                && server.id().equals(new String(header, 0, SERVER_LENGTH, US_ASCII));
        return new SharedValue(
                bytes, Arrays.copyOfRange(header, NOTE_AT, header.length), !sure, header[SERVER_LENGTH] == '2');
    }

    private static @Nullable Duration age(long micros) {
        return micros < 0 ? null : Duration.of(micros, ChronoUnit.MICROS);
    }

    private static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> stages) {
        return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new));
    }
}
