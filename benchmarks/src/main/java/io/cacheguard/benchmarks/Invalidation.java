package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One node invalidates a key that every node holds. The recipe's invalidation is one DEL, which is the yardstick. */
final class Invalidation implements Row {

    private static final int NODES = 4;
    private static final Duration MAX_TIME_TO_COPY = Duration.ofSeconds(10);

    record Result(double medianMillis, double p99Millis) {

        static Result of(List<Long> nanos) {
            return new Result(
                    Quantiles.median().compute(nanos) / 1e6,
                    Quantiles.percentiles().index(99).compute(nanos) / 1e6);
        }
    }

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE);
    }

    @Override
    public void run(Run run) throws Exception {
        Table<Result> table = new Table<>(measure(run, contenders(), NODES))
                .column("Median, ms", "%.3f", Result::medianMillis)
                .ratioTo(Contender.RECIPE, "one DEL", Result::medianMillis)
                .aim("Acknowledged invalidation, against one DEL", Contender.CACHEGUARD_DEFAULT, Aim.atMost(5))
                .column("p99, ms", "%.3f", Result::p99Millis)
                .ratioTo(Contender.RECIPE, "one DEL", Result::p99Millis);
        run.report.section("Invalidation", Report.format("""
        One of %d nodes invalidates a key. CacheGuard waits until each has dropped its copy; the recipe has no
        copies, and sends one DEL. %,d interleaved rounds after as many to warm up. Lower is better.
        After every round, each node gave the new value.""", NODES, rounds(run.pace, NODES)), table);
    }

    static Map<Contender, Result> measure(Run run, List<Contender> contenders, int nodes) throws Exception {
        int rounds = rounds(run.pace, nodes);
        // Each contender has a shop of its own, so that it hears of every write to it.
        Map<Long, Shop> rows = new ConcurrentHashMap<>();
        try (Lineup<Fleet> lineup =
                run.lineup(contenders, nodes, run.scene(id -> Objects.requireNonNull(rows.get(id))))) {
            Lineup.Turn<Fleet, Long> turn = fleet -> {
                long id = contenders.indexOf(fleet.contender);
                return write(fleet, nodes, rows.computeIfAbsent(id, _ -> Shop.of(id, run.options.valueBytes())), rows);
            };
            // The first write waits until the new roster is a lease old, so no later one has to.
            lineup.rounds("Invalidation: warming up", rounds, turn);
            Map<Contender, List<Long>> nanos = lineup.rounds("Invalidation: measuring", rounds, turn);
            return Maps.transformValues(nanos, Result::of);
        }
    }

    /** A round reads on every node, so more nodes get fewer. */
    private static int rounds(Pace pace, int nodes) {
        return pace.pick(10, 3000, 15_000) * NODES / Math.max(NODES, nodes);
    }

    /** Raises the shop's price, and returns the nanoseconds that invalidating it took. The nodes take turns to write. */
    private static long write(Fleet fleet, int nodes, Shop old, Map<Long, Shop> rows) throws InterruptedException {
        Long id = old.id();
        awaitCopies(fleet, nodes, old);
        Shop changed = old.withAvgPrice(old.avgPrice() + 1);
        rows.put(id, changed);
        int writer = changed.avgPrice() % nodes;

        long start = System.nanoTime();
        fleet.node(writer).invalidate(id);
        long nanos = System.nanoTime() - start;

        for (int next = 1; next <= nodes; next++) {
            fleet.read(writer + next, changed);
        }
        return nanos;
    }

    private static void awaitCopies(Fleet fleet, int nodes, Shop shop) throws InterruptedException {
        long deadline = System.nanoTime() + MAX_TIME_TO_COPY.toNanos();
        while (!IntStream.range(0, nodes).allMatch(i -> fleet.node(i).holds(shop.id()))) {
            checkState(System.nanoTime() - deadline < 0, "A node of %s keeps no copy", fleet.contender.title());
            fleet.read(0, shop);
        }
    }
}
