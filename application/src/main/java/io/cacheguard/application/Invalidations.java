package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.roster.Marking;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finishes a write: waits until no node can serve what it replaced, by way of the store or else of the outbox. */
final class Invalidations {

    private final Delivery delivery;
    private final Lease lease;
    private final Undelivered undelivered;
    private final @Nullable Relay relay;
    private final Time time;
    private final Events events;
    private final Set<String> unacknowledged = ConcurrentHashMap.newKeySet();

    Invalidations(
            Delivery delivery, Lease lease, Undelivered undelivered, @Nullable Relay relay, Time time, Events events) {
        this.delivery = delivery;
        this.lease = lease;
        this.undelivered = undelivered;
        this.relay = relay;
        this.time = time;
        this.events = events;
    }

    /** Lets writers of the cache return without waiting for other nodes. */
    void skipAcknowledgements(String cache) {
        unacknowledged.add(cache);
    }

    /**
     * Ends within a few leases, and never fails.
     *
     * @param rows the outbox rows that hold these invalidations, if all of them are in some
     * @param announced runs once the invalidations are announced, with the marks that they set
     */
    CompletionStage<?> finish(
            Writes writes, List<String> rows, Function<Map<Long, Marking>, CompletionStage<?>> announced) {
        List<Invalidation> invalidations = writes.list();
        long start = time.now();
        // Without an outbox the store is the only way, and worth a timeout on each write.
        CompletionStage<Delivery.Receipt> attempt = relay != null && lease.failing()
                ? failedFuture(new BackendException("The store is out of reach"))
                : delivery.announce(invalidations);
        return attempt.handle((receipt, failure) -> (failure == null
                                ? conclude(invalidations, rows, receipt, announced)
                                : defer(invalidations, rows))
                        .whenComplete((_, ignored) -> report(invalidations, failure == null, start)))
                .thenCompose(concluded -> concluded);
    }

    boolean hasOutbox() {
        return relay != null;
    }

    /** Removes the outbox rows of a write that has reached the store. */
    void forget(List<String> rows) {
        if (relay != null) {
            relay.forget(rows);
        }
    }

    /** Leaves a write that has not reached the store to the outbox, if there is one, and waits until that is enough. */
    CompletionStage<Void> handOver(List<Invalidation> invalidations, List<String> rows) {
        return relay == null ? completedFuture(null) : relay.handOver(invalidations, rows);
    }

    private CompletionStage<Void> conclude(
            List<Invalidation> invalidations,
            List<String> rows,
            Delivery.Receipt receipt,
            Function<Map<Long, Marking>, CompletionStage<?>> announced) {
        forget(rows);
        boolean everyone =
                invalidations.stream().anyMatch(invalidation -> !unacknowledged.contains(invalidation.cache()));
        return delivery.acknowledged(receipt, everyone).runAfterBoth(announced.apply(receipt.marks()), () -> {});
    }

    private CompletionStage<Void> defer(List<Invalidation> invalidations, List<String> rows) {
        undelivered.add(invalidations);
        invalidations.forEach(delivery.state()::dropCopies);
        return handOver(invalidations, rows);
    }

    private void report(List<Invalidation> invalidations, boolean delivered, long start) {
        Duration took = time.since(start);
        invalidations.forEach(invalidation -> events.publish(new CacheEvent.Invalidated(
                invalidation.cache(), invalidation.keys().size(), delivered, took)));
    }
}
