package io.cacheguard.application;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.WaitAbortedException.Reason;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * One call, on its caller's thread: takes the steps that the {@link ReadPath} gives until every key has an answer.
 * Loaders and codecs run here, so the caller's transaction, tenant and security context hold.
 */
final class BlockingRead<K, V> {

    /** A loader that waits for another node may be what that node's loader waits for. No node sees such a cycle. */
    static final Duration PATIENCE_IN_LOADER = Duration.ofSeconds(2);

    private final Guard<K, V> guard;
    private final Node node;
    private final Loader<K, V> loader;
    private final Caller caller = Caller.current();
    private final long arrival;
    private Duration waited = Duration.ZERO;

    BlockingRead(Guard<K, V> guard, Loader<K, V> loader) {
        this.guard = guard;
        this.node = guard.node;
        this.loader = loader;
        this.arrival = node.flights.arrival();
    }

    void answer(List<Lookup<K, V>> lookups) {
        Optional<Set<CacheKey>> written = node.transactions.writtenByCurrent();
        written.ifPresent(keys -> lookups.stream()
                .filter(lookup -> keys.contains(lookup.id))
                .forEach(lookup -> lookup.step = new Step.LoadAlone()));
        for (List<Lookup<K, V>> open = lookups; !open.isEmpty(); open = unanswered(open)) {
            look(open, written.isPresent());
            // A batch runs its own loads before it waits for anyone's, so overlapping batches cannot deadlock.
            new OwnLoads<>(guard, loader, caller).run(open, this::settle);
            for (Lookup<K, V> lookup : open) {
                if (lookup.step instanceof Step.Hit hit) {
                    take(lookup, hit.entry(), Source.STORE);
                } else if (lookup.step instanceof Step.Follow follow) {
                    accept(lookup, awaitOutcome(follow.flight()));
                } else if (lookup.step instanceof Step.Queue queue) {
                    Outcome outcome = awaitOutcome(queue.flight());
                    boolean fromLoad = outcome instanceof Outcome.Found || outcome instanceof Outcome.Failed;
                    accept(lookup, fromLoad ? Outcome.Empty.LOOK_AGAIN : outcome);
                }
            }
        }
    }

    private void look(List<Lookup<K, V>> open, boolean inTransaction) {
        if (node.flights.closed()) {
            throw aborted(Reason.CLOSED);
        }
        List<Lookup<K, V>> looking = Lookup.where(open, lookup -> lookup.step instanceof Step.Look);
        boolean impatient = caller.inLoader() && waited.compareTo(PATIENCE_IN_LOADER) >= 0;
        CompletableFuture<?> looked = guard.path
                .look(looking, new Reader(arrival, inTransaction, impatient))
                .toCompletableFuture();
        try {
            join(looked);
        } catch (RuntimeException e) {
            Stages.always(looked, () -> guard.landing.giveUp(Lookup.flightsLed(looking), Outcome.Empty.LOOK_AGAIN));
            throw e;
        }
    }

    private Outcome awaitOutcome(Flight flight) {
        if (flight.outcome.isDone()) {
            return flight.outcome.join();
        }
        long start = node.time.now();
        CompletableFuture<Outcome> outcome = flight.outcome.copy();
        Scheduler.Timer deadline = node.time.after(
                guard.spec.policy().maxWait().minus(waited),
                () -> outcome.complete(new Outcome.Aborted(Reason.TIMED_OUT)));
        try {
            return caller.wouldDeadlock(flight) ? Outcome.Empty.LOAD_ALONE : join(outcome);
        } finally {
            caller.stoppedWaiting();
            deadline.cancel();
            waited = waited.plus(node.time.since(start));
        }
    }

    private void accept(Lookup<K, V> lookup, Outcome outcome) {
        if (outcome instanceof Outcome.Found found) {
            take(lookup, found.entry(), Source.SHARED_LOAD);
        } else if (outcome instanceof Outcome.Failed failed) {
            throw new LoadFailedException(guard.name(), failed.cause());
        } else if (outcome instanceof Outcome.Aborted aborted) {
            throw aborted(aborted.reason());
        } else {
            lookup.step = outcome == Outcome.Empty.LOAD_ALONE ? new Step.LoadAlone() : new Step.Look();
        }
    }

    /** An entry that does not decode is a miss. After a second one, the caller stops relying on others. */
    private void take(Lookup<K, V> lookup, Entry entry, Source source) {
        Optional<Answer<V>> answer = guard.entries.answer(entry, source);
        if (answer.isPresent()) {
            settle(lookup, answer.get());
        } else {
            lookup.step = lookup.undecodable == null ? new Step.Look() : new Step.LoadAlone();
            lookup.undecodable = entry;
        }
    }

    private void settle(Lookup<K, V> lookup, Answer<V> answer) {
        lookup.answer = answer;
        node.events.publish(new CacheEvent.Answered(
                guard.name(), answer.source(), answer.value().isEmpty()));
    }

    private <T> T join(CompletableFuture<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw aborted(Reason.INTERRUPTED);
        } catch (ExecutionException e) {
            throw new IllegalStateException("An adapter has broken its contract", e);
        }
    }

    private List<Lookup<K, V>> unanswered(List<Lookup<K, V>> lookups) {
        return Lookup.where(lookups, lookup -> lookup.answer == null);
    }

    private WaitAbortedException aborted(Reason reason) {
        return new WaitAbortedException(guard.name(), reason);
    }
}
