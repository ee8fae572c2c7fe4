package io.cacheguard.benchmarks;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** Many callers on several nodes miss one key together. */
final class Stampede implements Row {

    private static final int NODES = 4;
    private static final int CALLERS_PER_NODE = 50;
    private static final Duration LOAD_TIME = Duration.ofMillis(20);

    private record Round(long loads, long commands, List<Long> callNanos) {}

    private record Result(double loads, double commands, Histogram callNanos) {

        static Result of(List<Round> rounds) {
            Histogram calls = new Histogram(3);
            rounds.forEach(round -> round.callNanos().forEach(calls::recordValue));
            return new Result(
                    rounds.stream().collect(Collectors.averagingLong(Round::loads)),
                    rounds.stream().collect(Collectors.averagingLong(Round::commands)),
                    calls);
        }

        double p99MillisBeyondLoad() {
            return (callNanos.getValueAtPercentile(99) - LOAD_TIME.toNanos()) / 1e6;
        }

        boolean loadsOnce() {
            return loads == 1;
        }
    }

    @Override
    public String run(RedisServer redis, Options options) throws Exception {
        int warmUp = options.quick() ? 20 : 100;
        int rounds = options.quick() ? 30 : 200;
        AtomicLong ids = new AtomicLong();
        // The shop of the round is made beforehand, so that a load takes no longer for a large one.
        Map<Long, Shop> rows = new ConcurrentHashMap<>();
        LongFunction<Shop> origin = id -> {
            Uninterruptibles.sleepUninterruptibly(LOAD_TIME);
            return Objects.requireNonNull(rows.get(id));
        };
        try (Lineup lineup = new Lineup(NODES, redis, origin);
                Crowd callers = new Crowd(NODES * CALLERS_PER_NODE);
                CommandCounter commands = new CommandCounter(redis)) {
            Lineup.Turn<Round> turn = fleet -> {
                Shop cold = Shop.of(ids.incrementAndGet(), options.valueBytes());
                rows.clear();
                rows.put(cold.id(), cold);
                return round(fleet, cold, callers, commands);
            };
            lineup.rounds("Stampede: warming up", warmUp, turn);
            return report(
                    Maps.transformValues(lineup.rounds("Stampede: measuring", rounds, turn), Result::of),
                    options,
                    warmUp,
                    rounds);
        }
    }

    private static Round round(Fleet fleet, Shop cold, Crowd callers, CommandCounter commands) throws Exception {
        long before = commands.settled();
        List<Long> callNanos = callers.run(caller -> {
            long start = System.nanoTime();
            fleet.read(caller, cold);
            return System.nanoTime() - start;
        });
        return new Round(fleet.takeLoads(), commands.settled() - before, callNanos);
    }

    private static String report(Map<Contender, Result> results, Options options, int warmUp, int rounds) {
        String table = new Table<>(results)
                .column("Loads per round", "%.2f", Result::loads)
                .column("p99 beyond the load, ms", "%.1f", Result::p99MillisBeyondLoad)
                .ratioToLowest(Result::p99MillisBeyondLoad, Result::loadsOnce)
                .column("Redis commands per round", "%.0f", Result::commands)
                .ratioToLowest(Result::commands, Result::loadsOnce)
                .markdown();
        return String.format(
                Locale.ROOT,
                """
                ### Stampede

                %d nodes with %d callers each miss one key, whose load takes %d ms. Values of %d bytes.
                %d interleaved rounds after %d to warm up. Lower is better, and only peers that load once count as best.
                A script counts as one command, and so does each command inside it.

                %s""",
                NODES,
                CALLERS_PER_NODE,
                LOAD_TIME.toMillis(),
                options.valueBytes(),
                rounds,
                warmUp,
                table);
    }
}
