package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.InvalidatingNode;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One node invalidates a key that every node holds. The recipe's invalidation is one DEL, which is the yardstick. */
final class Invalidation implements Row {

    private static final int NODES = 4;
    private static final Duration MAX_TIME_TO_COPY = Duration.ofSeconds(10);

    private record Result(double medianMillis, double p99Millis) {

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
    public String run(RedisServer redis, Options options) throws Exception {
        int warmUp = options.pace().pick(10, 2000, 15_000);
        int rounds = options.pace().pick(10, 2000, 15_000);
        // Each contender has a shop of its own, so that it hears of every write to it.
        Map<Long, Shop> rows = new ConcurrentHashMap<>();
        try (Lineup lineup =
                new Lineup(options.contendersOf(this), NODES, redis, id -> Objects.requireNonNull(rows.get(id)))) {
            Lineup.Turn<Long> turn = fleet -> {
                long id = contenders().indexOf(fleet.contender);
                return write(fleet, rows.computeIfAbsent(id, unused -> Shop.of(id, options.valueBytes())), rows);
            };
            // The first write waits until the new roster is a lease old, so no later one has to.
            lineup.rounds("Invalidation: warming up", warmUp, turn);
            Map<Contender, List<Long>> nanos = lineup.rounds("Invalidation: measuring", rounds, turn);
            return report(Maps.transformValues(nanos, Result::of), warmUp, rounds);
        }
    }

    /** Raises the shop's price, and returns the nanoseconds that invalidating it took. The nodes take turns to write. */
    private static long write(Fleet fleet, Shop old, Map<Long, Shop> rows) throws InterruptedException {
        Long id = old.id();
        awaitCopies(fleet, old);
        Shop changed = old.withAvgPrice(old.avgPrice() + 1);
        rows.put(id, changed);
        int writer = changed.avgPrice() % NODES;

        long start = System.nanoTime();
        node(fleet, writer).invalidate(id);
        long nanos = System.nanoTime() - start;

        for (int next = 1; next <= NODES; next++) {
            fleet.read(writer + next, changed);
        }
        return nanos;
    }

    private static void awaitCopies(Fleet fleet, Shop shop) throws InterruptedException {
        long deadline = System.nanoTime() + MAX_TIME_TO_COPY.toNanos();
        while (!IntStream.range(0, NODES).allMatch(i -> node(fleet, i).holds(shop.id()))) {
            checkState(System.nanoTime() - deadline < 0, "A node of %s keeps no copy", fleet.contender.title());
            fleet.read(0, shop);
        }
    }

    private static InvalidatingNode node(Fleet fleet, int index) {
        return (InvalidatingNode) fleet.node(index);
    }

    private static String report(Map<Contender, Result> results, int warmUp, int rounds) {
        String table = new Table<>(results)
                .column("Median, ms", "%.3f", Result::medianMillis)
                .ratioTo(Contender.RECIPE, "one DEL", Result::medianMillis)
                .column("p99, ms", "%.3f", Result::p99Millis)
                .ratioTo(Contender.RECIPE, "one DEL", Result::p99Millis)
                .markdown();
        return String.format(Locale.ROOT, """
                ### Invalidation

                One of %d nodes invalidates a key. CacheGuard waits until each has dropped its copy; the recipe has no
                copies, and sends one DEL. %,d interleaved rounds after %,d to warm up. Lower is better.
                After every round, each node gave the new value.

                %s""", NODES, rounds, warmUp, table);
    }
}
