package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * This node's part in the outbox's stamp, which tells writers that are cut off from the store to wait for their rows.
 *
 * <p>While the stamp lasts without a break, no such writer returns before its rows are delivered. After a break one may
 * have, so the node is covered again only when it has stamped and then drained the outbox. A database that does not answer
 * excuses it: to stop using the cache just then would turn overload into collapse.
 */
final class Stamp {

    /** Each unbroken series of stamps has a number of its own. */
    private record Series(long number, long endsAt, boolean drained) {}

    private final Outbox outbox;
    private final Time time;
    private final Duration length;
    private final Duration renewBelow;
    private final Duration excuseLimit;
    private final Duration excuseLength;
    private final SingleRun renewal = new SingleRun(this::renewOnce);
    private volatile Series series;
    private volatile long excusedUntil;

    Stamp(Outbox outbox, Duration lease, Duration timeout, Time time) {
        this.outbox = outbox;
        this.time = time;
        // Renewed about twice per lease, with time left for one renewal to time out.
        this.length = lease.multipliedBy(3).dividedBy(2);
        this.renewBelow = lease.plus(lease.dividedBy(10));
        this.excuseLimit = timeout.plus(lease.dividedBy(Lease.RENEWALS_PER_LEASE));
        // Until the next call has had time to fail too.
        this.excuseLength = timeout.plus(lease);
        this.excusedUntil = time.now();
        this.series = new Series(0, time.now(), false);
    }

    boolean covers(long now) {
        Series current = series;
        return (current.drained() && now - current.endsAt() < 0) || now - excusedUntil < 0;
    }

    CompletionStage<Void> renewIfDue() {
        return series.endsAt() - time.now() < renewBelow.toNanos() ? renewal.join() : completedFuture(null);
    }

    /** Returns the number of the series if it still needs its drain. */
    OptionalLong undrained() {
        Series current = series;
        return current.drained() ? OptionalLong.empty() : OptionalLong.of(current.number());
    }

    synchronized void drained(long number) {
        if (series.number() == number) {
            series = new Series(number, series.endsAt(), true);
        }
    }

    /** Ends the excuse, since the outbox has been read, unless it cannot be stamped. */
    void outboxRead() {
        if (time.now() - series.endsAt() < 0) {
            endExcuse();
        }
    }

    void endExcuse() {
        excusedUntil = time.now();
    }

    /** Makes a call whose failure excuses this node. One that fails long after its timeout shows a pause here instead. */
    <T> CompletionStage<T> excusing(Supplier<CompletionStage<T>> call) {
        long start = time.now();
        return call.get().whenComplete((_, failure) -> {
            if (failure != null && time.since(start).compareTo(excuseLimit) <= 0) {
                excusedUntil = time.now() + excuseLength.toNanos();
            }
        });
    }

    private CompletionStage<?> renewOnce() {
        long sentAt = time.now();
        return excusing(() -> outbox.stamp(length))
                .thenRun(() ->
                        stamped(sentAt + length.minus(length.dividedBy(20)).toNanos()));
    }

    private synchronized void stamped(long endsAt) {
        boolean unbroken = time.now() - series.endsAt() < 0;
        series = unbroken
                ? new Series(series.number(), endsAt, series.drained())
                : new Series(series.number() + 1, endsAt, false);
    }
}
