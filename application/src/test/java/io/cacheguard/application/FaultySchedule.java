package io.cacheguard.application;

import io.cacheguard.application.SimulatedWorld.Sabotage;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.transaction.Transaction.End;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Reads, writes, transactions and faults at random times, all drawn from one seed. A row's value is its version, so a read
 * is old if it is below that of a write that had returned when the read began.
 */
final class FaultySchedule {

    private static final int NODES = 3;
    private static final int KEYS = 3;
    private static final int BUSY_MILLIS = 5000;
    private static final int UNCOMMITTED = -1;

    final List<String> violations = new ArrayList<>();
    final List<String> trace = new ArrayList<>();
    final Map<Source, Integer> sources = new TreeMap<>();

    private final SimulatedWorld world;
    private final boolean withOutbox;
    private final boolean expiring;
    private final List<SimulatedNode> nodes = new ArrayList<>();
    private final int[] returned = new int[KEYS];

    /** A write whose node died before it told anyone leaves its key out of the promise. */
    private final int[] untold = new int[KEYS];

    private final Map<SimulatedNode, Integer> running = new HashMap<>();

    FaultySchedule(long seed, Sabotage sabotage) {
        world = new SimulatedWorld(seed, KEYS, sabotage);
        withOutbox = world.chance(0.6);
        expiring = world.chance(0.25);
        IntStream.range(0, NODES).forEach(i -> nodes.add(newNode()));
        repeat(60, () -> onSomeNode(node -> read(node, null, false, () -> {})));
        repeat(8, () -> onSomeNode(this::readInTransaction));
        repeat(4, () -> onSomeNode(this::write));
        repeat(6, () -> onSomeNode(this::writeInTransaction));
        repeat(world.random.nextInt(6), this::fault);
        world.clock.advance(Duration.ofMillis(BUSY_MILLIS).plusSeconds(9));
        checkSettled();
    }

    private void repeat(int times, Runnable action) {
        IntStream.range(0, times).forEach(i -> world.clock.schedule(world.upToMillis(BUSY_MILLIS), action));
    }

    private void onSomeNode(Consumer<SimulatedNode> action) {
        SimulatedNode node = nodes.get(world.random.nextInt(NODES));
        node.later(() -> action.accept(node));
    }

    private void fault() {
        int index = world.random.nextInt(NODES);
        SimulatedNode node = nodes.get(index);
        Duration length = world.upToMillis(3000);
        switch (world.random.nextInt(9)) {
            case 0, 1 -> node.process.pause(length);
            case 2, 3 -> node.link.cut(length, world.chance(0.7));
            case 4 -> nodes.forEach(each -> each.link.cut(length.plus(world.upToMillis(300)), true));
            case 5 -> world.store.flush();
            case 6 -> world.evict(world.random.nextInt(KEYS));
            case 7 -> world.failOver();
            default -> {
                node.process.kill();
                nodes.set(index, newNode());
            }
        }
    }

    private void read(SimulatedNode node, SimulatedNode.Work work, boolean mustBeCurrent, Runnable then) {
        List<Integer> keys = IntStream.range(0, KEYS)
                .filter(key -> mustBeCurrent || world.chance(0.5))
                .boxed()
                .toList();
        int[] floor = returned.clone();
        Runnable ended = begin(node);
        node.read(work, keys, answers -> {
            answers.forEach((key, answer) -> {
                int version = answer.value().orElseThrow();
                sources.merge(answer.source(), 1, Integer::sum);
                trace.add(world.clock.nanos() + " " + key + "=" + version + " " + answer.source());
                boolean ownSnapshot = work != null && answer.source() == Source.ORIGIN;
                if (!ownSnapshot && version < floor[key]) {
                    violations.add("key " + key + " gave " + version + " from " + answer.source()
                            + " after the write of " + floor[key]);
                }
            });
            ended.run();
            then.run();
        });
    }

    private void readInTransaction(SimulatedNode node) {
        SimulatedNode.Work work = node.new Work(world.chance(0.6));
        node.process.schedule(
                world.upToMillis(1000), () -> read(node, work, false, () -> work.end(End.COMMITTED, () -> {})));
    }

    private void write(SimulatedNode node) {
        int key = world.random.nextInt(KEYS);
        DataAge before = node.guard.node.transactions.dataAge();
        Runnable ended = begin(node);
        node.later(() -> {
            int version = ++world.rows[key];
            untold[key]++;
            Runnable done = returning(node, key, version, () -> {
                untold[key]--;
                ended.run();
            });
            node.process.schedule(world.upToMillis(world.chance(0.3) ? 800 : 2), () -> {
                CompletionStage<?> told = switch (world.random.nextInt(5)) {
                    case 0 -> node.guard.writer.clear();
                    case 1, 2 -> node.guard.writer.put(node.guard.spec.identify(key), Optional.of(version), before);
                    default -> node.guard.beginWrite().invalidateAll(List.of(key));
                };
                told.thenRun(done);
            });
        });
    }

    /** Writes, reads its own write, and then commits or rolls back. */
    private void writeInTransaction(SimulatedNode node) {
        int key = world.random.nextInt(KEYS);
        SimulatedNode.Work work = node.new Work(false);
        work.snapshot[key] = UNCOMMITTED;
        node.within(work, () -> node.guard.invalidate(key));
        read(
                node,
                work,
                false,
                () -> node.later(() -> {
                    if (world.chance(0.2)) {
                        work.end(End.ROLLED_BACK, () -> {});
                        return;
                    }
                    int version = ++world.rows[key];
                    if (world.chance(0.4)) {
                        node.within(work, () -> node.guard.put(key, version));
                    }
                    int atRisk = withOutbox ? 0 : 1;
                    untold[key] += atRisk;
                    Runnable ended = begin(node);
                    work.end(End.COMMITTED, returning(node, key, version, () -> {
                        untold[key] -= atRisk;
                        ended.run();
                    }));
                }));
    }

    /** Without an outbox, the promise does not cover a writer that is cut off. */
    private Runnable returning(SimulatedNode node, int key, int version, Runnable then) {
        int deferredBefore = node.deferredWrites;
        return () -> {
            if (withOutbox || node.deferredWrites == deferredBefore) {
                returned[key] = Math.max(returned[key], version);
                onSomeNode(reader -> read(reader, null, false, () -> {}));
            }
            then.run();
        };
    }

    /** Once the faults are over, every call has ended, the outbox is empty, and every node has every write. */
    private void checkSettled() {
        if (nodes.stream().anyMatch(node -> running.getOrDefault(node, 0) > 0)) {
            violations.add("a call never ended");
        }
        if (!world.outbox.pending(1).toCompletableFuture().join().isEmpty()) {
            violations.add("a row stayed in the outbox");
        }
        boolean retriesLost = !withOutbox
                && running.keySet().stream().anyMatch(node -> node.process.dead() && node.deferredWrites > 0);
        IntStream.range(0, KEYS)
                .filter(key -> untold[key] == 0 && !retriesLost)
                .forEach(key -> returned[key] = world.rows[key]);
        nodes.forEach(node -> read(node, null, true, () -> {}));
        world.clock.advance(Duration.ofSeconds(2));
    }

    private Runnable begin(SimulatedNode node) {
        running.merge(node, 1, Integer::sum);
        return () -> running.merge(node, -1, Integer::sum);
    }

    private SimulatedNode newNode() {
        return new SimulatedNode(world, withOutbox, expiring, key -> {});
    }
}
