package io.cacheguard.benchmarks;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cacheguard.benchmarks.CommandCounter.Count;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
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

    private record Plan(int warmUp, int timed, int counted) {
        static Plan of(Pace pace) {
            return new Plan(pace.pick(1, 10, 100), pace.pick(1, 20, 200), pace.pick(1, 3, 30));
        }
    }

    private record Round(long loads, List<Long> callNanos) {}

    record Result(double loads, double commandsSent, double commandsRun, Histogram callNanos) {

        private static Result of(List<Round> rounds, List<Count> counts) {
            Histogram calls = new Histogram(3);
            rounds.forEach(round -> round.callNanos().forEach(calls::recordValue));
            return new Result(
                    rounds.stream().collect(Collectors.averagingLong(Round::loads)),
                    counts.stream().collect(Collectors.averagingLong(Count::sent)),
                    counts.stream().collect(Collectors.averagingLong(Count::run)),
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
    public List<Contender> contenders() {
        return List.of(
                Contender.CACHEGUARD_DEFAULT,
                Contender.RECIPE,
                Contender.SPRING_DEFAULT,
                Contender.SPRING_LOCKING,
                Contender.JETCACHE_REMOTE,
                Contender.REDISSON_LOCK);
    }

    @Override
    public void run(Run run) throws Exception {
        Table<Result> table = new Table<>(measure(run, contenders(), NODES, NODES * CALLERS_PER_NODE))
                .column("Loads per round", "%.2f", Result::loads)
                .aim("Stampede, loads", Contender.CACHEGUARD_DEFAULT, Aim.atMost(1, ""))
                .column("p99 beyond the load, ms", "%.1f", Result::p99MillisBeyondLoad)
                .ratioToLowest(Result::p99MillisBeyondLoad, Result::loadsOnce)
                .aim("Stampede, p99 beyond the load", Contender.CACHEGUARD_DEFAULT, Aim.atMost(0.2))
                .column("Commands sent", "%.0f", Result::commandsSent)
                .ratioToLowest(Result::commandsSent, Result::loadsOnce)
                .aim("Stampede, commands sent", Contender.CACHEGUARD_DEFAULT, Aim.atMost(0.1))
                .column("With those in scripts", "%.0f", Result::commandsRun)
                .ratioToLowest(Result::commandsRun, Result::loadsOnce)
                .aim("Stampede, with the commands inside scripts", Contender.CACHEGUARD_DEFAULT, Aim.atMost(0.1));
        Plan plan = Plan.of(run.pace);
        run.report.section(
                "Stampede",
                Report.format(
                        """
        %d nodes with %d callers each miss one key, whose load takes %d ms. Values of %d bytes.
        %d interleaved rounds after %d to warm up. Lower is better, and only peers that load once count as best.
        Commands are per round, from %d further rounds under MONITOR. They leave out CacheGuard's lease renewals,
        which each node sends four times a second whatever the work.""",
                        NODES,
                        CALLERS_PER_NODE,
                        LOAD_TIME.toMillis(),
                        run.options.valueBytes(),
                        plan.timed(),
                        plan.warmUp(),
                        plan.counted()),
                table);
    }

    static Map<Contender, Result> measure(Run run, List<Contender> contenders, int nodes, int threads)
            throws Exception {
        Plan plan = Plan.of(run.pace);
        AtomicLong ids = new AtomicLong();
        // The shop of the round is made beforehand, so that a load takes no longer for a large one.
        Map<Long, Shop> rows = new ConcurrentHashMap<>();
        LongFunction<Shop> origin = id -> {
            Uninterruptibles.sleepUninterruptibly(LOAD_TIME);
            return Objects.requireNonNull(rows.get(id));
        };
        try (Lineup<Fleet> lineup = run.lineup(contenders, nodes, run.scene(origin));
                Crowd callers = new Crowd(threads)) {
            Lineup.Turn<Fleet, List<Long>> stampede = fleet -> {
                Shop cold = Shop.of(ids.incrementAndGet(), run.options.valueBytes());
                rows.clear();
                rows.put(cold.id(), cold);
                return callNanos(fleet, cold, callers);
            };
            Lineup.Turn<Fleet, Round> timing = fleet -> {
                List<Long> callNanos = stampede.take(fleet);
                CommandCounter.awaitQuiet(run.server.port());
                return new Round(fleet.takeLoads(), callNanos);
            };
            Lineup.Turn<Fleet, Count> counting = fleet -> {
                try (CommandCounter commands = new CommandCounter(run.server.port())) {
                    stampede.take(fleet);
                    return commands.settled();
                }
            };
            lineup.rounds("Stampede: warming up", plan.warmUp(), timing);
            Map<Contender, List<Round>> times = lineup.rounds("Stampede: measuring", plan.timed(), timing);
            Map<Contender, List<Count>> counts = lineup.rounds("Stampede: counting commands", plan.counted(), counting);
            Map<Contender, Result> results = new EnumMap<>(Contender.class);
            times.forEach((contender, timed) ->
                    results.put(contender, Result.of(timed, Objects.requireNonNull(counts.get(contender)))));
            return results;
        }
    }

    private static List<Long> callNanos(Fleet fleet, Shop cold, Crowd callers) throws Exception {
        return callers.run(caller -> {
            long start = System.nanoTime();
            fleet.read(caller, cold);
            return System.nanoTime() - start;
        });
    }
}
