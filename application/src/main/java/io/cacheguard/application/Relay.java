package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Maps;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Delivers the outbox rows that their writers could not, and lets such a writer wait for that. */
final class Relay {

    static final int PAGE = 1000;

    /** From so many rows on, their caches are cleared instead. */
    private static final int HUGE_BACKLOG = PAGE / 2;

    private static final Duration POLL = Duration.ofMillis(50);
    private static final int HAND_OVER_LIMIT_IN_LEASES = 5;

    private final Outbox outbox;
    private final Delivery delivery;
    private final Duration lease;
    private final Time time;
    private final Events events;
    private final Stamp stamp;
    private final SingleRun relaying = new SingleRun(this::relayOnce);
    private final SingleRun compacting = new SingleRun(this::compactOnce);
    private volatile Set<String> seenBefore = Set.of();
    private volatile int backlog;

    Relay(Outbox outbox, Delivery delivery, Duration lease, Duration timeout, Time time, Events events) {
        this.outbox = outbox;
        this.delivery = delivery;
        this.lease = lease;
        this.time = time;
        this.events = events;
        this.stamp = new Stamp(outbox, lease, timeout, time);
    }

    boolean covers(long now) {
        return stamp.covers(now);
    }

    int backlog() {
        return backlog;
    }

    /** Stamps, then relays. For a node that has just heard from the store. */
    CompletionStage<Void> keepUp() {
        return stamp.renewIfDue().thenCompose(_ -> relaying.join());
    }

    /** Keeps the outbox small while nobody relays. For a node that cannot reach the store. */
    void compact() {
        // Nothing tells this node any more whether the database is still away.
        stamp.endExcuse();
        compacting.join();
    }

    /** Removes rows that their writer has announced. If that fails, they are merely delivered twice. */
    void forget(List<String> rows) {
        if (!rows.isEmpty()) {
            outbox.remove(rows);
        }
    }

    /** Waits until the rows are delivered, or nobody trusts the store without reading them first. Never fails. */
    CompletionStage<Void> handOver(List<Invalidation> invalidations, List<String> rows) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        poll(
                invalidations,
                rows,
                time.now() + lease.multipliedBy(HAND_OVER_LIMIT_IN_LEASES).toNanos(),
                over);
        return over;
    }

    /** Writes the rows first if there are none yet. A call that fails is made again. */
    private void poll(
            List<Invalidation> invalidations, List<String> known, long deadline, CompletableFuture<Void> over) {
        Stages.whenDone(known.isEmpty() ? outbox.add(invalidations) : completedFuture(known), (added, notAdded) -> {
            List<String> rows = notAdded == null ? added : known;
            Stages.whenDone(rows.isEmpty() ? completedFuture(true) : outbox.awaited(rows), (awaited, failure) -> {
                if ((failure == null && !awaited) || time.now() - deadline >= 0) {
                    over.complete(null);
                } else {
                    time.after(POLL, () -> poll(invalidations, rows, deadline, over));
                }
            });
        });
    }

    /** Outside a drain, a row is left to its writer until the next round. */
    private CompletionStage<Void> relayOnce() {
        OptionalLong drain = stamp.undrained();
        return stamp.excusing(this::pending).thenCompose(rows -> {
            stamp.outboxRead();
            Map<String, Invalidation> due =
                    drain.isPresent() ? rows : new LinkedHashMap<>(Maps.filterKeys(rows, seenBefore::contains));
            seenBefore = Set.copyOf(rows.keySet());
            boolean more = rows.size() == PAGE;
            return deliver(
                            due,
                            () -> drain.ifPresent(series -> {
                                if (!more) {
                                    stamp.drained(series);
                                }
                            }))
                    .thenCompose(_ -> more && !due.isEmpty() ? relayOnce() : completedFuture(null));
        });
    }

    /** The rows go only once everyone has acknowledged, since their writers take that as the end of the write. */
    private CompletionStage<Void> deliver(Map<String, Invalidation> rows, Runnable appliedHere) {
        if (rows.isEmpty()) {
            appliedHere.run();
            return completedFuture(null);
        }
        return delivery.announce(
                        rows.size() >= HUGE_BACKLOG
                                ? clears(rows)
                                : Writes.of(rows.values()).list())
                .thenCompose(receipt -> delivery.acknowledged(receipt, false)
                        .thenRun(appliedHere)
                        .runAfterBoth(delivery.acknowledged(receipt, true), () -> {}))
                .thenCompose(_ -> stamp.excusing(() -> outbox.remove(rows.keySet())))
                .thenRun(() -> events.publish(new CacheEvent.Relayed(rows.size())));
    }

    /** Replaces a full page by one row for each cache, but only when no writer is waiting for those rows. */
    private CompletionStage<Void> compactOnce() {
        return pending()
                .thenCompose(rows -> rows.size() < PAGE || clears(rows).size() >= HUGE_BACKLOG
                        ? completedFuture(null)
                        : outbox.awaited(rows.keySet())
                                .thenCompose(awaited -> awaited
                                        ? completedFuture(null)
                                        : outbox.add(clears(rows))
                                                .thenCompose(added -> outbox.remove(rows.keySet()))
                                                .thenCompose(_ -> compactOnce())));
    }

    private CompletionStage<Map<String, Invalidation>> pending() {
        return outbox.pending(PAGE).thenApply(rows -> {
            backlog = rows.size();
            return rows;
        });
    }

    private static List<Invalidation> clears(Map<String, Invalidation> rows) {
        return rows.values().stream()
                .map(Invalidation::cache)
                .distinct()
                .map(Invalidation::ofAll)
                .toList();
    }
}
