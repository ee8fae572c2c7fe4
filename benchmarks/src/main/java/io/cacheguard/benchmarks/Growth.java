package io.cacheguard.benchmarks;

import com.google.common.collect.Maps;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Loads shops into caches that have room for all, and then ten times as many, and sees what each lot takes. No cache is
 * closed before the end, since its heap would be freed while another's is measured.
 */
final class Growth implements Row {

    private static final int FACTOR = 10;
    private static final int WARM_UP_FACTOR = 3;
    private static final int THREADS = 64;

    private record Cost(long nanos, long heapBytes, long redisBytes) {}

    private record Costs(Cost small, Cost large) {
        double growth(ToLongFunction<Cost> figure) {
            return (double) figure.applyAsLong(large) / figure.applyAsLong(small);
        }
    }

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT, Contender.JETCACHE_TWO_LEVEL, Contender.REDISSON_LOCAL);
    }

    @Override
    public void run(Run run) throws Exception {
        int bytes = run.options.valueBytes();
        int small = Math.max(1, NearHit.keysThatFit(bytes) / run.pace.pick(10, 1, 1));
        int large = FACTOR * small;
        int warmUp = WARM_UP_FACTOR * small;
        Scene scene = run.scene(id -> Shop.of(id, bytes)).withRoom(WARM_UP_FACTOR + 1 + FACTOR + 1);
        try (Lineup<Fleet> lineup = run.lineup(contenders(), 1, scene)) {
            lineup.rounds("Growth: warming up", 1, fleet -> load(run, fleet, Shop.range(0, warmUp, bytes)));
            Map<Contender, Costs> costs = Maps.transformValues(
                    lineup.rounds(
                            "Growth: measuring",
                            1,
                            fleet -> new Costs(
                                    load(run, fleet, Shop.range(warmUp, small, bytes)),
                                    load(run, fleet, Shop.range(warmUp + small, large, bytes)))),
                    round -> round.get(0));
            run.report.besideLowest(
                    "Heap per near entry, with its value",
                    "%,.0f B",
                    costs,
                    cost -> (double) cost.large().heapBytes() / large);
            String grown = Report.format("%,d new keys against %,d, ", large, small);
            run.report.besideLowest(grown + "time to load", "%.1f×", costs, cost -> cost.growth(Cost::nanos));
            run.report.besideLowest(grown + "heap", "%.1f×", costs, cost -> cost.growth(Cost::heapBytes));
            run.report.besideLowest(grown + "data in Redis", "%.1f×", costs, cost -> cost.growth(Cost::redisBytes));
        }
    }

    private static Cost load(Run run, Fleet fleet, List<Shop> shops) throws Exception {
        long heap = heapInUse();
        long redis = redisInUse(run);
        long start = System.nanoTime();
        fleet.readAll(shops, THREADS);
        long nanos = System.nanoTime() - start;
        fleet.bringNear(shops);
        return new Cost(nanos, heapInUse() - heap, redisInUse(run) - redis);
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Leaves out the buffers and the table of keys, which all contenders share. */
    private static long redisInUse(Run run) {
        return Long.parseLong(
                Machine.field(run.redis.info("memory"), "used_memory_dataset:").orElseThrow());
    }
}
