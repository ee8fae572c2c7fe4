package io.cacheguard.bootstrap.drill;

import java.util.Collection;
import java.util.List;

/**
 * What was counted on one side of a drill.
 *
 * @param originLoads the queries that reached the origin, for whatever purpose
 * @param peakOriginConcurrency the most queries that ran or waited for a connection at once
 * @param refusedCalls reads that got no answer, because the origin had no connection or the guard shed them
 * @param oldReads reads that began after a write had returned, and got the row from before it
 */
record Figures(
        int reads, int originLoads, int peakOriginConcurrency, Latency latencyMillis, int refusedCalls, int oldReads) {
    /** Of all reads, refused ones too. */
    record Latency(double p50, double p99, double max) {
        static Latency of(Collection<Long> nanos) {
            List<Long> sorted = nanos.stream().sorted().toList();
            return new Latency(percentile(sorted, 50), percentile(sorted, 99), percentile(sorted, 100));
        }

        /** By nearest rank, to a tenth of a millisecond. */
        private static double percentile(List<Long> sorted, int percent) {
            long nanos = sorted.get((int) Math.ceil(sorted.size() * percent / 100.0) - 1);
            return Math.round(nanos / 1e5) / 10.0;
        }
    }
}
