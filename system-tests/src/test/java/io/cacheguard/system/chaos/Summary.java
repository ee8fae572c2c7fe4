package io.cacheguard.system.chaos;

import io.cacheguard.system.chaos.Operation.Outcome;
import io.cacheguard.system.chaos.Violation.Rule;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Adds up the histories of a run, and prints how the requests fared under each kind of fault and what was violated. */
final class Summary {

    private static final int EXAMPLES_PER_RULE = 3;
    private static final String ROW = "%-21s %6s %9s %9s %8s %9s %9s %9s%n";

    private final Map<Fault, Tally> byFault = new EnumMap<>(Fault.class);
    private final Tally calm = new Tally();
    private final Tally all = new Tally();
    private final List<Violation> violations = new ArrayList<>();
    private final LongSummaryStatistics excused = new LongSummaryStatistics();
    private long answers;
    private long hits;
    private long unansweredCommits;
    private int mostLoads;

    private static final class Share {
        long sent;
        long succeeded;

        /** Rounds down, so that 100% means all. */
        String percent() {
            return sent == 0 ? "-" : "%.2f%%".formatted(Math.floorDiv(10_000 * succeeded, sent) / 100.0);
        }
    }

    private static final class Tally {
        final Share reads = new Share();
        final Share writes = new Share();
        int faults;
        long slowestRequest;
        long slowestRecovery;

        void add(Operation operation) {
            Share share = operation.isWrite() ? writes : reads;
            share.sent++;
            share.succeeded += operation.outcome() == Outcome.UNKNOWN ? 0 : 1;
            slowestRequest = Math.max(slowestRequest, operation.end() - operation.start());
        }

        void add(Episode episode) {
            faults++;
            slowestRecovery = Math.max(slowestRecovery, episode.ended() - episode.healed());
        }

        void print(PrintStream out, Object name) {
            out.printf(
                    ROW,
                    name,
                    faults,
                    reads.sent,
                    reads.percent(),
                    writes.sent,
                    writes.percent(),
                    seconds(slowestRequest),
                    faults == 0 ? "-" : seconds(slowestRecovery));
        }
    }

    /** A request counts for the first fault that it overlaps, between its injection and the recovery. */
    void add(History history, Verdict verdict) {
        NavigableMap<Long, Episode> byEnd = new TreeMap<>();
        for (Episode episode : history.episodes()) {
            byEnd.put(episode.ended(), episode);
            byFault.computeIfAbsent(episode.fault(), fault -> new Tally()).add(episode);
            all.add(episode);
        }
        for (Operation operation : history.operations()) {
            Map.Entry<Long, Episode> next = byEnd.ceilingEntry(operation.start());
            boolean underFault = next != null && next.getValue().began() <= operation.end();
            (underFault ? byFault.get(next.getValue().fault()) : calm).add(operation);
            all.add(operation);
            hits += operation.isHit() ? 1 : 0;
        }
        history.loads().forEach(loads -> mostLoads = Math.max(mostLoads, loads.count()));
        violations.addAll(verdict.violations());
        excused.combine(verdict.excused());
        answers += verdict.answers();
        unansweredCommits += verdict.unansweredCommits();
    }

    List<Violation> violations() {
        return violations;
    }

    Set<Fault> faults() {
        return byFault.keySet();
    }

    long hits() {
        return hits;
    }

    int mostLoads() {
        return mostLoads;
    }

    void print(PrintStream out) {
        out.printf("%n" + ROW, "fault", "times", "reads", "succeeded", "writes", "succeeded", "slowest", "recovery");
        calm.print(out, "none");
        byFault.forEach((fault, tally) -> tally.print(out, fault));
        all.print(out, "all");
        out.printf(
                "%n%,d operations and %d faults. %,d reads were hits, and %,d answers were checked.%n",
                all.reads.sent + all.writes.sent, all.faults, hits, answers);
        out.printf("The most loads of one node at once were %d, of %d allowed.%n", mostLoads, Deployment.LOAD_LIMIT);
        out.printf(
                "Writes that were committed but never acknowledged: %d. Answers excused for missing one: %d%s.%n%n",
                unansweredCommits,
                excused.getCount(),
                excused.getCount() == 0 ? "" : ", at most " + seconds(excused.getMax()) + " after it");
        for (Rule rule : Rule.values()) {
            List<Violation> found = violations.stream()
                    .filter(violation -> violation.rule() == rule)
                    .toList();
            out.printf("%,9d %s%n", found.size(), rule.description);
            found.stream()
                    .limit(EXAMPLES_PER_RULE)
                    .forEach(violation -> out.println("            " + violation.evidence()));
        }
    }

    private static String seconds(long micros) {
        return "%.2f s".formatted(RunClock.seconds(micros));
    }
}
