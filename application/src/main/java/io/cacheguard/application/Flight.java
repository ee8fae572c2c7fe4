package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one attempt on this node to get a missing entry, which every caller that misses it joins.
 *
 * <p>A flight belongs to a ticket and an epoch. Whoever joins has seen both during its own call, or has heard of
 * no write since the leader saw them, so no write has
 * been reported since the load began, and the result is new enough for it. A flight without a ticket has no such proof:
 * it serves only callers that arrived before it was made.
 */
final class Flight {

    final CacheKey key;
    final long number;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** Completes when some node has spent the ticket. */
    final CompletableFuture<Void> signalled = new CompletableFuture<>();

    /** Completes when a loader waits for this flight, which must then not wait for that loader's place at the origin. */
    final CompletableFuture<Void> neededByLoader = new CompletableFuture<>();

    /** The ticket, as last confirmed. */
    volatile @Nullable Grant grant;

    /** Whether other nodes wait for this one on the strength of the ticket's head start. */
    volatile boolean ahead;

    /** The thread that runs, or is about to run, the load. */
    volatile @Nullable Caller leader;

    private final CompletableFuture<Void> retired = new CompletableFuture<>();
    private final Consumer<Flight> unlist;

    Flight(CacheKey key, @Nullable Grant grant, long number, Consumer<Flight> unlist) {
        this.key = key;
        this.grant = grant;
        this.number = number;
        this.unlist = unlist;
    }

    /** Names the lock by ticket and epoch too, so that nobody waits behind a load that a write has cancelled. */
    String lockName() {
        Grant held = requireNonNull(grant);
        return key.cache()
                + ':'
                + key.text()
                + ':'
                + held.ticket().id()
                + ':'
                + held.trust().epoch();
    }

    /** Runs the clean-up when the flight retires; at once if it has. */
    void onRetire(Runnable cleanUp) {
        Stages.always(retired, cleanUp);
    }

    /** Takes no more joiners, and gives the waiters the outcome unless they have one. */
    void land(Outcome result) {
        unlist.accept(this);
        outcome.complete(result);
    }

    /** Takes no more joiners, and lets go of the lock and timers. */
    void retire() {
        unlist.accept(this);
        retired.complete(null);
    }

    void end(Outcome result) {
        retire();
        outcome.complete(result);
    }
}
