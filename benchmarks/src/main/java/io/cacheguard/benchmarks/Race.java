package io.cacheguard.benchmarks;

import com.google.common.collect.Lists;
import io.cacheguard.benchmarks.contender.Contender;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row in which the contenders run a workload, with one or more numbers of threads.
 *
 * @param contenders CacheGuard first
 * @param quickSeconds how long all rounds together take in quick mode
 */
record Race(
        String title,
        List<Contender> contenders,
        Function<Options, Workload> workloads,
        int quickSeconds,
        List<Entry> entries)
        implements Row {

    /**
     * One number of threads.
     *
     * @param ratio the aim for CacheGuard's rate, against the best peer's
     * @param originCalls the aim for its calls to the origin, per call
     */
    record Entry(int threads, @Nullable Aim ratio, @Nullable Aim originCalls) {}

    Race(
            String title,
            List<Contender> contenders,
            Function<Options, Workload> workloads,
            int quickSeconds,
            Entry... entries) {
        this(title, contenders, workloads, quickSeconds, List.of(entries));
    }

    static Entry threads(int threads) {
        return new Entry(threads, null, null);
    }

    static Entry threads(int threads, double leastRatio) {
        return new Entry(threads, Aim.atLeast(leastRatio), null);
    }

    /** All heats warm up before any is measured, which leaves the JIT the most time. */
    @Override
    public void run(Run run) throws Exception {
        Workload workload = workloads.apply(run.options);
        Map<Entry, Heat> heats = new LinkedHashMap<>();
        try (Lineup<Fleet> lineup = workload.ready(title, run, contenders)) {
            Rounds rounds = Rounds.sharing((double) quickSeconds / entries.size(), lineup.size(), run.pace);
            for (Entry entry : entries) {
                heats.put(
                        entry,
                        new Heat(
                                title + ", " + Crowd.describe(entry.threads()),
                                run,
                                workload,
                                lineup,
                                new Crowd(entry.threads()),
                                rounds));
            }
            for (Heat heat : Lists.reverse(List.copyOf(heats.values()))) {
                heat.warmUp();
            }
            for (Map.Entry<Entry, Heat> heat : heats.entrySet()) {
                measure(heat.getKey(), heat.getValue());
            }
        } finally {
            heats.values().forEach(Heat::close);
        }
    }

    private void measure(Entry entry, Heat heat) throws Exception {
        Table<Rate> table = new Table<>(heat.measure())
                .column("Calls per second", "%,.0f", Rate::median)
                .ratioToHighest(Rate::median)
                .aim(heat.title(), contenders.get(0), entry.ratio())
                .column("Slowest round", "%,.0f", Rate::slowest)
                .column("Fastest round", "%,.0f", Rate::fastest)
                .column("Origin calls per call", "%.4f", Rate::originCalls)
                .aim(title + ", origin calls", contenders.get(0), entry.originCalls());
        heat.run()
                .report
                .section(
                        heat.title(),
                        heat.workload().method() + '\n' + heat.rounds().method(),
                        table);
    }
}
