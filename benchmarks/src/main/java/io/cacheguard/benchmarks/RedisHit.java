package io.cacheguard.benchmarks;

import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** Callers on one node read keys that are all in Redis, as fast as they can. */
final class RedisHit implements Row {

    /** Redis holds every contender's copy at once, so the largest values get fewer keys. */
    private static final int MAX_BYTES_PER_CONTENDER = 100 << 20;

    private static final List<Integer> THREADS = List.of(64, 1);

    private record Round(double readsPerSecond, long loads) {}

    private record Result(double median, double slowest, double fastest, long loads) {

        static Result of(List<Round> rounds) {
            List<Double> rates = rounds.stream().map(Round::readsPerSecond).toList();
            return new Result(
                    Quantiles.median().compute(rates),
                    Collections.min(rates),
                    Collections.max(rates),
                    rounds.stream().mapToLong(Round::loads).sum());
        }
    }

    private record Span(long start, long end, long reads) {}

    @Override
    public List<Contender> contenders() {
        return List.of(
                Contender.CACHEGUARD_REMOTE,
                Contender.RECIPE,
                Contender.SPRING_DEFAULT,
                Contender.SPRING_LOCKING,
                Contender.JETCACHE_REMOTE,
                Contender.REDISSON_LOCK);
    }

    @Override
    public String run(RedisServer redis, Options options) throws Exception {
        int keys = Math.min(Setup.MAX_KEYS, MAX_BYTES_PER_CONTENDER / options.valueBytes());
        List<Shop> shops = LongStream.range(0, keys)
                .mapToObj(id -> Shop.of(id, options.valueBytes()))
                .toList();
        List<String> sections = new ArrayList<>();
        try (Lineup lineup = new Lineup(options.contendersOf(this), 1, redis, id -> shops.get(Math.toIntExact(id)))) {
            // One reader, since the locking writer makes any others sleep.
            lineup.rounds("Redis hit: filling", 1, fleet -> fleet.readAll(shops, 1));
            for (int threads : THREADS) {
                sections.add(measure(lineup, shops, threads, options));
            }
        }
        return String.join("\n\n", sections);
    }

    private static String measure(Lineup lineup, List<Shop> shops, int threads, Options options) throws Exception {
        Duration length = Duration.ofMillis(options.pace().pick(20, 300, 1000));
        int warmUp = options.pace().pick(1, 4, 6);
        int rounds = options.pace().pick(1, 5, 15);
        String title = "Redis hit, " + (threads == 1 ? "one thread" : threads + " threads");
        try (Crowd callers = new Crowd(threads)) {
            Lineup.Turn<Round> turn = fleet -> round(fleet, shops, callers, length);
            lineup.rounds(title + ": warming up", warmUp, turn);
            String table = new Table<>(
                            Maps.transformValues(lineup.rounds(title + ": measuring", rounds, turn), Result::of))
                    .column("Reads per second", "%,.0f", Result::median)
                    .ratioToHighest(Result::median)
                    .column("Slowest round", "%,.0f", Result::slowest)
                    .column("Fastest round", "%,.0f", Result::fastest)
                    .column("Misses", "%.0f", Result::loads)
                    .markdown();
            return String.format(
                    Locale.ROOT,
                    """
                    ### %s

                    %,d keys, chosen uniformly, with values of %d bytes. The median of %d interleaved rounds of %d ms,
                    after %d to warm up. Higher is better. A miss is a read that went to the origin after all.

                    %s""",
                    title,
                    shops.size(),
                    options.valueBytes(),
                    rounds,
                    length.toMillis(),
                    warmUp,
                    table);
        }
    }

    /** The rate is over the time from the first caller's start to the last one's end, since callers wake one by one. */
    private static Round round(Fleet fleet, List<Shop> shops, Crowd callers, Duration length) throws Exception {
        long deadline = System.nanoTime() + length.toNanos();
        List<Span> spans = callers.run(caller -> {
            long start = System.nanoTime();
            long reads = 0;
            do {
                fleet.read(caller, shops.get(ThreadLocalRandom.current().nextInt(shops.size())));
                reads++;
            } while (System.nanoTime() - deadline < 0);
            return new Span(start, System.nanoTime(), reads);
        });
        long nanos = spans.stream().mapToLong(Span::end).max().orElseThrow()
                - spans.stream().mapToLong(Span::start).min().orElseThrow();
        return new Round(spans.stream().mapToLong(Span::reads).sum() * 1e9 / nanos, fleet.takeLoads());
    }
}
