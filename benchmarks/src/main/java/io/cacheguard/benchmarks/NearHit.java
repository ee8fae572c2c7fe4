package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.domain.CachePolicy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/**
 * Callers on one node read keys that are all in its memory. JMH runs {@link NearHitBenchmark} for each contender.
 *
 * @param ratios adds them and the aims to a table whose last column is the allocation
 */
record NearHit(
        String title,
        List<Contender> contenders,
        List<Integer> threads,
        BiConsumer<String, Table<NearHit.Result>> ratios)
        implements Row {

    /** More than CacheGuard reckons for a copy, so that large values get only as many keys as its near cache holds. */
    private static final int HEAP_PER_VALUE_BYTE = 5;

    /** The result's wrapper, which is all that a hit may allocate. */
    private static final int OPTIONAL_BYTES = 16;

    private record Plan(int redisPort, long keys, int valueBytes, int warmUp, int rounds, int roundMillis) {}

    record Result(double median, double slowest, double fastest, double bytesPerHit) {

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

    static NearHit direct() {
        Contender ours = Contender.CACHEGUARD_DEFAULT;
        return new NearHit(
                "Near hit",
                List.of(
                        ours,
                        Contender.CACHEGUARD_MUTABLE,
                        Contender.JETCACHE_TWO_LEVEL,
                        Contender.REDISSON_LOCAL,
                        Contender.CAFFEINE),
                List.of(1, 2),
                (work, table) -> table.aim(work + ", allocated", ours, Aim.atMost(OPTIONAL_BYTES, " B"))
                        .ratioToHighest(Result::median)
                        .aim(work, ours, Aim.atLeast(3))
                        .ratioTo(Contender.CAFFEINE, "Caffeine", Result::median)
                        .aim(work + ", against bare Caffeine", ours, Aim.atLeast(0.7)));
    }

    static NearHit annotated() {
        Contender immutable = Contender.CACHEGUARD_ANNOTATED_NEAR;
        Contender mutable = Contender.CACHEGUARD_ANNOTATED_MUTABLE;
        return new NearHit(
                "Near hit through `@Cacheable`, with `near-size` set",
                List.of(immutable, mutable, Contender.SPRING_ANNOTATED_CAFFEINE, Contender.SPRING_ANNOTATED_REDIS),
                List.of(1),
                (work, table) -> table.ratioTo(Contender.SPRING_ANNOTATED_CAFFEINE, "Caffeine", Result::median)
                        .aim(work + ", immutable, against Spring's Caffeine", immutable, Aim.atLeast(0.8))
                        .ratioTo(Contender.SPRING_ANNOTATED_REDIS, "Redis", Result::median)
                        .aim(work + ", mutable, against Spring's Redis", mutable, Aim.atLeast(20)));
    }

    static int keysThatFit(int valueBytes) {
        return (int) Math.min(Scene.NEAR_KEYS, CachePolicy.DEFAULT.nearBytes() / HEAP_PER_VALUE_BYTE / valueBytes);
    }

    @Override
    public void run(Run run) throws RunnerException {
        int valueBytes = run.options.valueBytes();
        Plan plan = new Plan(
                run.server.port(),
                run.pace == Pace.SMOKE ? Math.min(100, keysThatFit(valueBytes)) : keysThatFit(valueBytes),
                valueBytes,
                run.pace.pick(1, 5, 8),
                run.pace.pick(1, 5, 15),
                run.pace.pick(50, 300, 1000));
        for (int count : threads) {
            String work = title + ", " + Crowd.describe(count);
            Map<Contender, Result> results = new EnumMap<>(Contender.class);
            for (Contender contender : run.options.among(contenders)) {
                System.err.println(work + ": " + contender.title() + " ...");
                results.put(contender, measure(contender, count, plan));
            }
            report(run.report, work, results, plan);
        }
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

    private void report(Report report, String work, Map<Contender, Result> results, Plan plan) {
        Table<Result> table = new Table<>(results)
                .column("Million hits per second", "%.3f", Result::median)
                .column("Slowest round", "%.3f", Result::slowest)
                .column("Fastest round", "%.3f", Result::fastest)
                .column("Bytes allocated per hit", "%.0f", result -> Math.rint(result.bytesPerHit()));
        ratios.accept(work, table);
        report.section(
                work,
                Report.format("""
        %,d keys, chosen by Zipf's law, with values of %d bytes. The median of %d JMH rounds of %d ms, after %d to
        warm up, in a new JVM for each contender. Higher is better. Values are immutable and shared between
        callers, except in the line for a mutable one. Redisson's and Caffeine's copies never expire.
        CacheGuard's copies behind `@Cacheable` are read from Redis again each second, which is part of the time.""", plan.keys(), plan.valueBytes(), plan.rounds(), plan.roundMillis(), plan.warmUp()),
                table);
    }
}
