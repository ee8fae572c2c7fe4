package io.cacheguard.benchmarks;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.cacheguard.benchmarks.contender.Contender;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;

/** A workload under one crowd of callers, which it closes. */
record Heat(String title, Run run, Workload workload, Lineup<Fleet> lineup, Crowd callers, Rounds rounds)
        implements AutoCloseable {

    private static final CompilationMXBean JIT = ManagementFactory.getCompilationMXBean();

    void warmUp() throws Exception {
        take("warming up", rounds.warmUp());
    }

    /** Also tells how busy the compiler still was, which shows whether the warm-up was enough. */
    Map<Contender, Rate> measure() throws Exception {
        long compiling = JIT.getTotalCompilationTime();
        Stopwatch watch = Stopwatch.createStarted();
        Map<Contender, List<Rate>> rates = take("measuring", rounds.measured());
        System.err.printf(
                "%s: the JIT was at work for %d%% of that time%n",
                title,
                100
                        * (JIT.getTotalCompilationTime() - compiling)
                        / watch.elapsed().toMillis());
        return Maps.transformValues(rates, Rate::over);
    }

    @Override
    public void close() {
        callers.close();
    }

    private Map<Contender, List<Rate>> take(String stage, int count) throws Exception {
        return lineup.rounds(
                title + ": " + stage, count, fleet -> workload.round(run, fleet, callers, rounds.length()));
    }
}
