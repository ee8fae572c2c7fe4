package io.cacheguard.system.chaos;

import com.google.common.collect.Lists;
import io.cacheguard.system.chaos.Operation.Outcome;
import io.cacheguard.system.chaos.Violation.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Holds a history against the promises, in time linear in its length.
 *
 * <p>The database's journal says which writes were committed, and in which order, so nothing is guessed about writes that
 * overlap or whose outcome is unknown. A version is <em>due</em> once its write is acknowledged, and no read that starts
 * later may get an earlier one.
 *
 * <p>There is one excuse, for the writer that crashes after its commit: a committed write that was never acknowledged is
 * due only {@link #OUTBOX_DELAY} later. Faults come one at a time, so the other limits of the promise do not arise.
 */
final class Checker {

    static final Duration OUTBOX_DELAY = Duration.ofSeconds(5);

    private final History history;
    private final int loadLimit;
    private final Map<Long, Version> versions = new HashMap<>();
    private final Map<Long, Version> firstVersions = new HashMap<>();
    private final Map<Long, Version> lastVersions = new HashMap<>();
    private final List<Violation> violations = new ArrayList<>();
    private final LongSummaryStatistics excused = new LongSummaryStatistics();
    private long answers;

    /** One committed state of a shop. */
    private static final class Version {
        final Commit commit;
        final Operation write;

        /** Of the later versions, the one that is due first; null if there are none. */
        Version replacement;

        /** When the first of the later versions' writes had ended, acknowledged or not. */
        long replacedAt = Long.MAX_VALUE;

        Version(Commit commit, Operation write) {
            this.commit = commit;
            this.write = write;
        }

        long written() {
            return write.isOk() ? write.end() : Math.max(write.end(), commit.at());
        }

        long due() {
            return write.isOk() ? written() : written() + TimeUnit.MICROSECONDS.convert(OUTBOX_DELAY);
        }

        void precede(Version next) {
            replacement = next.replacement == null || next.due() <= next.replacement.due() ? next : next.replacement;
            replacedAt = Math.min(next.written(), next.replacedAt);
        }
    }

    private Checker(History history, int loadLimit) {
        this.history = history;
        this.loadLimit = loadLimit;
    }

    /** Checks a history of nodes that may each run so many loads at once. */
    static Verdict check(History history, int loadLimit) {
        return new Checker(history, loadLimit).check();
    }

    private Verdict check() {
        orderVersions();
        history.operations().stream().filter(Operation::isOk).forEach(operation -> {
            if (operation.isWrite()) {
                checkWrite(operation);
            } else {
                checkRead(operation);
            }
        });
        lastVersions.values().forEach(this::checkRow);
        history.loads().stream()
                .filter(loads -> loads.count() > loadLimit)
                .forEach(loads -> report(Rule.TOO_MANY_LOADS, loads, "the limit is " + loadLimit));
        history.episodes().stream()
                .filter(episode -> episode.missing().isPresent())
                .forEach(episode -> report(Rule.NO_RECOVERY, episode, "the wait was given up"));
        long unanswered = versions.values().stream()
                .filter(version -> !version.write.isOk())
                .count();
        return new Verdict(violations, answers, unanswered, excused);
    }

    /** Goes backwards, so that each version learns of all later ones from the next. */
    private void orderVersions() {
        Map<Long, Operation> writes = new HashMap<>();
        history.operations().stream()
                .filter(operation -> operation.isWrite() && operation.outcome() != Outcome.REFUSED)
                .forEach(write -> writes.put(write.values()[0], write));
        for (Commit commit : Lists.reverse(history.commits())) {
            Operation write = writes.get(commit.write());
            if (write == null) {
                report(Rule.UNWRITTEN_VALUE, commit, "no such write was sent, or it was refused");
                continue;
            }
            Version version = new Version(commit, write);
            versions.put(commit.write(), version);
            lastVersions.putIfAbsent(commit.key(), version);
            Version next = firstVersions.put(commit.key(), version);
            if (next != null) {
                version.precede(next);
            }
        }
    }

    private void checkWrite(Operation write) {
        Version version = versions.get(write.values()[0]);
        if (version == null || version.commit.key() != write.keys()[0]) {
            report(Rule.LOST_WRITE, write, "it was never committed");
        } else if (version.replacement != null && version.replacement.due() < write.start()) {
            report(Rule.LOST_WRITE, write, "it was overwritten by the earlier " + version.replacement.write);
        }
    }

    private void checkRow(Version last) {
        long row = history.rows().getOrDefault(last.commit.key(), Operation.ABSENT);
        if (row != (last.commit.deletes() ? Operation.ABSENT : last.commit.write())) {
            report(Rule.LOST_WRITE, last.write, "it was the last, but the table holds " + row);
        }
    }

    private void checkRead(Operation read) {
        for (int i = 0; i < read.keys().length; i++) {
            answers++;
            if (read.values()[i] == Operation.ABSENT) {
                checkAbsence(read, read.keys()[i]);
            } else {
                checkValue(read, read.keys()[i], read.values()[i]);
            }
        }
    }

    private void checkValue(Operation read, long key, long value) {
        Version version = versions.get(value);
        if (version == null || version.commit.key() != key || version.write.start() > read.end()) {
            report(Rule.UNWRITTEN_VALUE, read, "shop " + key + " had never held " + value);
        } else {
            checkCurrent(Rule.OLD_READ, read, version);
        }
    }

    /** Ids are not reused, so a shop is absent only before its first version and from its deletion on. */
    private void checkAbsence(Operation read, long key) {
        Version last = lastVersions.get(key);
        if (last != null && !(last.commit.deletes() && last.write.start() <= read.end())) {
            Version unborn = new Version(null, null);
            unborn.precede(firstVersions.get(key));
            checkCurrent(Rule.FALSE_ABSENT, read, unborn);
        }
    }

    private void checkCurrent(Rule rule, Operation read, Version seen) {
        if (seen.replacement != null && seen.replacement.due() < read.start()) {
            report(rule, read, "it missed " + seen.replacement.write);
        } else if (seen.replacedAt < read.start()) {
            excused.accept(read.start() - seen.replacedAt);
        }
    }

    private void report(Rule rule, Object observation, String why) {
        violations.add(new Violation(rule, observation + ": " + why));
    }
}
