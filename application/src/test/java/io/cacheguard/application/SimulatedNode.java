package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/** The real engine in a simulated process. Its calls are taken pause by pause, so that none blocks the simulation. */
final class SimulatedNode implements Transactions {

    private static final ValueCodec<Integer> CODEC = new ValueCodec<>() {
        @Override
        public String schema() {
            return "int";
        }

        @Override
        public byte[] encode(Integer value) {
            return ByteBuffer.allocate(4).putInt(value).array();
        }

        @Override
        public Integer decode(byte[] bytes, int offset, int length) {
            return ByteBuffer.wrap(bytes, offset, length).getInt();
        }
    };

    /** A REPEATABLE READ transaction. */
    final class Work implements Transaction {

        final int[] snapshot = world.rows.clone();

        private final boolean readOnly;
        private final long start = process.nanos();
        private final List<String> outboxRows = new ArrayList<>();
        private Function<End, CompletionStage<?>> action = end -> completedFuture(null);

        Work(boolean readOnly) {
            this.readOnly = readOnly;
        }

        @Override
        public boolean readOnly() {
            return readOnly;
        }

        @Override
        public boolean ended() {
            return false;
        }

        @Override
        public void whenEnded(Function<End, CompletionStage<?>> given) {
            action = given;
        }

        /** Ends at the database now, and on the node a little later. */
        void end(End end, Runnable returned) {
            if (end == End.COMMITTED) {
                world.outbox.commit(outboxRows);
            }
            later(() -> action.apply(end).thenRun(returned));
        }
    }

    final SimulatedProcess process;
    final SimulatedLink link;
    final Guard<Integer, Integer> guard;
    int deferredWrites;

    private final SimulatedWorld world;
    private final IntConsumer loaded;
    private Work current;

    SimulatedNode(SimulatedWorld world, boolean withOutbox, boolean expiring, IntConsumer loaded) {
        this.world = world;
        this.loaded = loaded;
        this.process = new SimulatedProcess(world);
        this.link = new SimulatedLink(world, process);
        CacheGuards.Builder builder = CacheGuards.builder(link, link)
                .time(process, process)
                .executor(this::later)
                .transactions(this)
                .listener(event -> {
                    if (event instanceof CacheEvent.Invalidated invalidated && !invalidated.delivered()) {
                        deferredWrites++;
                    }
                });
        if (withOutbox) {
            builder.outbox(new SimulatedOutbox(world, process, rows -> current.outboxRows.addAll(rows)));
        }
        BatchLoader<Integer, Integer> loader = this::load;
        this.guard = (Guard<Integer, Integer>) builder.build()
                .define(SimulatedWorld.CACHE, Integer.class, Integer.class)
                // Both draw on chance that no seed controls.
                .jitter(0)
                .earlyRefresh(false)
                .ttl(expiring ? Duration.ofMillis(300) : Duration.ofHours(1))
                .grace(Duration.ofSeconds(1))
                .valueCodec(CODEC)
                .nearBytes(world.chance(0.8) ? 1 << 20 : 0)
                .build(loader);
    }

    @Override
    public Optional<Transaction> current() {
        return Optional.ofNullable(current);
    }

    @Override
    public Snapshot snapshot() {
        return current == null
                ? Snapshot.NONE
                : new Snapshot(Optional.of(Duration.ofNanos(1 + process.nanos() - current.start)), true);
    }

    void later(Runnable task) {
        process.schedule(world.latency(), task);
    }

    /** Runs the task as a thread inside the transaction would, or outside any if that is null. */
    void within(Work work, Runnable task) {
        current = work;
        task.run();
        current = null;
    }

    void read(Work work, List<Integer> keys, Consumer<Map<Integer, Answer<Integer>>> returned) {
        within(work, () -> {
            UnitOfWork unit = guard.node.transactions.current();
            Map<Integer, Answer<Integer>> answers = new TreeMap<>();
            List<Lookup<Integer, Integer>> lookups = new ArrayList<>();
            for (int key : keys) {
                Optional.ofNullable(guard.nearAnswer(key, guard.spec.origin().loader(), unit))
                        .ifPresentOrElse(
                                copy -> answers.put(key, copy),
                                () -> lookups.add(guard.lookup(key, unit, Lookup.Refresh.IF_DRAWN)));
            }
            resume(work, guard.read(lookups, guard.spec.origin().loader(), unit).look(), () -> {
                lookups.forEach(lookup -> answers.put(lookup.key, lookup.answer));
                returned.accept(answers);
            });
        });
    }

    private void resume(Work work, Read.Pause pause, Runnable done) {
        if (pause == null) {
            done.run();
            return;
        }
        Stages.always(
                pause.until(),
                () -> later(() -> {
                    pause.until().join();
                    within(work, () -> resume(work, pause.then().get(), done));
                }));
    }

    private Map<Integer, Integer> load(Set<Integer> keys) {
        int[] visible = current == null ? world.rows : current.snapshot;
        keys.forEach(loaded::accept);
        return keys.stream().collect(Collectors.toMap(key -> key, key -> visible[key]));
    }
}
