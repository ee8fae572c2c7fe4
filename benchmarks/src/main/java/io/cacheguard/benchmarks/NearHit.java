package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** Callers on one node read keys that are all in its memory. JMH runs {@link NearHitBenchmark} for each contender. */
final class NearHit implements Row {

    private static final List<Integer> THREADS = List.of(1, 2);

    /** More than CacheGuard reckons for a copy, so that large values get only as many keys as its near cache holds. */
    private static final int HEAP_PER_VALUE_BYTE = 5;

    private record Plan(int redisPort, long keys, int valueBytes, int warmUp, int rounds, int roundMillis) {}

    private record Result(double median, double slowest, double fastest, double bytesPerHit) {

        static Result of(RunResult run) {
            Statistics rates = run.getPrimaryResult().getStatistics();
            return new Result(
                    rates.getPercentile(50),
                    rates.getMin(),
                    rates.getMax(),
                    Objects.requireNonNull(run.getSecondaryResults().get("gc.alloc.rate.norm"))
                            .getScore());
        }
    }

    @Override
    public List<Contender> contenders() {
        return List.of(
                Contender.CACHEGUARD_DEFAULT,
                Contender.CACHEGUARD_MUTABLE,
                Contender.JETCACHE_TWO_LEVEL,
                Contender.REDISSON_LOCAL,
                Contender.CAFFEINE);
    }

    @Override
    public String run(RedisServer redis, Options options) throws RunnerException {
        long room = CachePolicy.DEFAULT.nearBytes() / HEAP_PER_VALUE_BYTE / options.valueBytes();
        Plan plan = new Plan(
                redis.port(),
                Math.min(room, Setup.MAX_KEYS),
                options.valueBytes(),
                options.pace().pick(1, 5, 8),
                options.pace().pick(1, 5, 15),
                options.pace().pick(50, 300, 1000));
        List<String> sections = new ArrayList<>();
        for (int threads : THREADS) {
            String title = "Near hit, " + (threads == 1 ? "one thread" : threads + " threads");
            Map<Contender, Result> results = new EnumMap<>(Contender.class);
            for (Contender contender : options.contendersOf(this)) {
                System.err.println(title + ": " + contender.title() + " ...");
                results.put(contender, measure(contender, threads, plan));
            }
            sections.add(report(title, results, plan));
        }
        return String.join("\n\n", sections);
    }

    /** The forked JVM inherits the flags of this one. */
    private static Result measure(Contender contender, int threads, Plan plan) throws RunnerException {
        TimeValue round = TimeValue.milliseconds(plan.roundMillis());
        return Result.of(new Runner(new OptionsBuilder()
                        .include(NearHitBenchmark.class.getName())
                        .param("contender", contender.name())
                        .param("redisPort", String.valueOf(plan.redisPort()))
                        .param("keys", String.valueOf(plan.keys()))
                        .param("valueBytes", String.valueOf(plan.valueBytes()))
                        .forks(1)
                        .threads(threads)
                        .warmupIterations(plan.warmUp())
                        .warmupTime(round)
                        .measurementIterations(plan.rounds())
                        .measurementTime(round)
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle());
    }

    private static String report(String title, Map<Contender, Result> results, Plan plan) {
        String table = new Table<>(results)
                .column("Million hits per second", "%.2f", Result::median)
                .ratioToHighest(Result::median)
                .ratioTo(Contender.CAFFEINE, "Caffeine", Result::median)
                .column("Slowest round", "%.2f", Result::slowest)
                .column("Fastest round", "%.2f", Result::fastest)
                .column("Bytes allocated per hit", "%.0f", Result::bytesPerHit)
                .markdown();
        return String.format(
                Locale.ROOT,
                """
                ### %s

                %,d keys, chosen by Zipf's law, with values of %d bytes. The median of %d JMH rounds of %d ms, after %d to
                warm up, in a new JVM for each contender. Higher is better. Values are immutable and shared between
                callers, except in the line for a mutable one. Redisson's and Caffeine's copies never expire.

                %s""",
                title,
                plan.keys(),
                plan.valueBytes(),
                plan.rounds(),
                plan.roundMillis(),
                plan.warmUp(),
                table);
    }
}
