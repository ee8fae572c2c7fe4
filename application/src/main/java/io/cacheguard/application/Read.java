package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuardException;
import io.cacheguard.domain.Fallback;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.WaitAbortedException.Reason;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call's way to an answer for each of its keys: look, run its own loads, collect the rest, and again if need be.
 *
 * <p>It never blocks except in a loader. Whenever it has to wait, it says what for and how to go on, so the same code
 * serves a caller that waits on its own thread and one that does not. Loaders and codecs run wherever it is continued.
 */
final class Read<K, V> {

    /** A loader that waits for another node may be what that node's loader waits for. No node sees such a cycle. */
    private static final Duration PATIENCE_IN_LOADER = Duration.ofSeconds(2);

    /** The load that a caller waits for may need the connection that the caller holds. */
    static final Duration PATIENCE_WITH_CONNECTION = Duration.ofMillis(250);

    private static final CompletableFuture<?> AT_ONCE = completedFuture(null);

    /**
     * What to wait for, and what to do then, which gives the next pause or null at the end.
     *
     * @param forLoad whether it is for the read's own load
     */
    record Pause(CompletableFuture<?> until, boolean forLoad, Supplier<@Nullable Pause> then) {}

    private final Guard<K, V> guard;
    private final Node node;
    private final Loader<K, V> loader;
    private final Reader reader;
    private final Caller caller;
    private @Nullable OriginCall<K, V> call;
    private final Queue<Lookup<K, V>> later = new ArrayDeque<>(0);
    private List<Lookup<K, V>> open;
    private @Nullable CacheGuardException backgroundFailure;
    private DataAge data = DataAge.UNKNOWN;
    private Duration waited = Duration.ZERO;

    Read(Guard<K, V> guard, Loader<K, V> loader, Reader reader, List<Lookup<K, V>> lookups) {
        this.guard = guard;
        this.node = guard.node;
        this.loader = loader;
        this.reader = reader;
        this.caller = reader.caller();
        this.open = lookups;
    }

    /** Begins a round. */
    @Nullable
    Pause look() {
        open = where(open, lookup -> !lookup.done());
        if (open.isEmpty() && later.isEmpty()) {
            if (backgroundFailure != null) {
                throw backgroundFailure;
            }
            return null;
        }
        open = open.isEmpty() ? List.of(later.remove()) : open;
        guard.requireOpen();
        data = reader.dataAge().get();
        List<Lookup<K, V>> looking = where(open, Lookup::unsettled);
        return new Pause(
                looking.isEmpty()
                        ? AT_ONCE
                        : guard.path.look(looking, reader, data, reach(looking)).toCompletableFuture(),
                false,
                this::loadOwn);
    }

    /** Blocks until the pause is over. */
    void await(Pause pause) throws InterruptedException, ExecutionException {
        if (!pause.forLoad() && !pause.until().isDone()) {
            node.yielding.awhile(pause.until());
        }
        pause.until().get();
    }

    /** Leaves the flights that this read still leads to their waiters. */
    void abandon(Pause pause) {
        caller.stoppedWaiting();
        if (call != null) {
            call.cancel();
        }
        Stages.always(pause.until(), () -> guard.landing.giveUp(Lookup.flightsLed(open), Outcome.Empty.LOOK_AGAIN));
    }

    WaitAbortedException aborted(Reason reason) {
        return new WaitAbortedException(guard.name(), reason);
    }

    /** Returns the failure for a read that no thread will continue. */
    CacheGuardException rejected() {
        return node.flights.closed()
                ? aborted(Reason.CLOSED)
                : new OverloadedException(
                        guard.name(), "the background threads have too much to do", Duration.ofSeconds(1));
    }

    /** Keys that are loaded one by one are also locked one by one, so that nobody waits for a key behind the others. */
    private ReadPath.Reach reach(List<Lookup<K, V>> looking) {
        if (looking.get(0).peeking() || (looking.size() > 1 && !(loader instanceof BatchLoader))) {
            return ReadPath.Reach.ENTRIES;
        }
        return caller.inLoader() && waited.compareTo(PATIENCE_IN_LOADER) >= 0
                ? ReadPath.Reach.THIS_NODE
                : ReadPath.Reach.ALL_NODES;
    }

    /** A batch runs its own loads before it waits for anyone's, so overlapping batches cannot deadlock. */
    private @Nullable Pause loadOwn() {
        for (Lookup<K, V> lookup : open) {
            if (lookup.peeking() && (lookup.unsettled() || lookup.step instanceof Step.Load)) {
                lookup.step = new Step.Done();
            }
        }
        later.addAll(where(open, Lookup::unsettled));
        open = where(open, lookup -> !lookup.unsettled());
        List<Lookup<K, V>> loads = where(open, lookup -> lookup.step instanceof Step.Load);
        if (loads.isEmpty()) {
            return collect(0);
        }
        Lookup.flightsLed(loads).forEach(flight -> flight.leader = caller);
        return load(OriginCall.plan(loads, loader).iterator());
    }

    private Pause load(Iterator<List<Lookup<K, V>>> calls) {
        OriginCall<K, V> next = new OriginCall<>(guard, calls.next());
        call = next;
        return new Pause(next.admit(caller, data.holdsConnection()), false, () -> {
            guard.requireOpen();
            return new Pause(next.run(loader, caller), true, () -> {
                Optional<CacheGuardException> failure = next.land();
                next.lookups.forEach(lookup -> failure.ifPresentOrElse(
                        reason -> standIn(lookup, reason), () -> settle(lookup, next.answer(lookup))));
                return calls.hasNext() ? load(calls) : collect(0);
            });
        });
    }

    private @Nullable Pause collect(int from) {
        for (int i = from; i < open.size(); i++) {
            Lookup<K, V> lookup = open.get(i);
            Flight flight = lookup.awaitedFlight();
            if (lookup.step instanceof Step.Hit hit) {
                take(lookup, hit.entry(), Source.STORE);
            } else if (lookup.step instanceof Step.Stale stale) {
                take(lookup, stale.entry(), Source.STALE);
                if (stale.refresh()) {
                    guard.readInBackground(List.of(lookup.key), loader, Lookup.Refresh.IF_PIN_ENDS);
                }
            } else if (lookup.step instanceof Step.Refused) {
                settle(lookup, new Answer<>(Optional.empty(), Source.FILTER));
            } else if (flight != null && flight.outcome.isDone()) {
                accept(lookup, flight.outcome.join());
            } else if (flight != null) {
                return awaitOutcome(i, flight);
            }
        }
        return look();
    }

    private Pause awaitOutcome(int index, Flight flight) {
        if (caller.inLoader()) {
            flight.neededByLoader.complete(null);
        }
        long start = node.time.now();
        CompletableFuture<Outcome> outcome = caller.wouldDeadlock(flight)
                ? completedFuture(Outcome.Empty.LOAD_ALONE)
                : bounded(flight.outcome.copy());
        return new Pause(outcome, false, () -> {
            caller.stoppedWaiting();
            Duration took = node.time.since(start);
            waited = waited.plus(took);
            node.events.publish(new CacheEvent.Waited(guard.name(), took));
            accept(open.get(index), outcome.join());
            return collect(index + 1);
        });
    }

    private CompletableFuture<Outcome> bounded(CompletableFuture<Outcome> outcome) {
        Duration maxWait = guard.spec.policy().maxWait();
        boolean brief = data.holdsConnection() && PATIENCE_WITH_CONNECTION.compareTo(maxWait) < 0;
        Outcome otherwise = brief ? Outcome.Empty.LOAD_ALONE : new Outcome.Aborted(Reason.TIMED_OUT);
        Duration left = (brief ? PATIENCE_WITH_CONNECTION : maxWait).minus(waited);
        node.time.unlessDone(outcome, left, () -> outcome.complete(otherwise));
        return outcome;
    }

    private void accept(Lookup<K, V> lookup, Outcome outcome) {
        boolean sharing = lookup.step instanceof Step.Follow;
        if (sharing && outcome instanceof Outcome.Found found) {
            take(lookup, found.entry(), Source.SHARED_LOAD);
        } else if (sharing && outcome instanceof Outcome.Failed failed) {
            standIn(lookup, new LoadFailedException(guard.name(), failed.cause()));
        } else if (outcome instanceof Outcome.Shed shed) {
            standIn(lookup, shed.refusal());
        } else if (outcome instanceof Outcome.Aborted aborted) {
            guard.requireOpen();
            standIn(lookup, aborted(aborted.reason()));
        } else {
            lookup.step = outcome == Outcome.Empty.LOAD_ALONE ? new Step.LoadAlone() : new Step.Look();
        }
    }

    /** An entry that does not decode is a miss. After a second one, the caller stops relying on others. */
    private void take(Lookup<K, V> lookup, Entry entry, Source source) {
        Answer<V> answer = guard.entries.answer(entry, source);
        if (answer != null) {
            guard.near.keep(lookup, entry, answer.value());
            settle(lookup, answer);
        } else {
            lookup.step = lookup.undecodable == null ? new Step.Look() : new Step.LoadAlone();
            lookup.undecodable = entry;
        }
    }

    /** Answers without the origin, from the entry that was to be replaced or else by the fallback, or throws. */
    private void standIn(Lookup<K, V> lookup, CacheGuardException failure) {
        if (reader.background()) {
            // One bad key must not keep the others from being loaded.
            backgroundFailure = failure;
            lookup.step = new Step.Done();
            return;
        }
        Answer<V> previous = guard.path.appraisal().previous(lookup);
        if (previous == null && lookup.refreshing && failure instanceof OverloadedException) {
            // An early refresh does not wait its turn. Its entry has expired since, so it now deserves one.
            lookup.step = new Step.Look();
            return;
        }
        settle(lookup, previous != null ? previous : substitute(lookup.key, failure));
    }

    private Answer<V> substitute(K key, CacheGuardException failure) {
        Fallback<K, V> fallback = guard.spec.origin().fallback().orElseThrow(() -> failure);
        return new Answer<>(
                requireNonNull(fallback.substitute(key, failure), "The fallback returned null"), Source.FALLBACK);
    }

    private void settle(Lookup<K, V> lookup, Answer<V> answer) {
        lookup.answer = answer;
        lookup.step = new Step.Done();
        if (answer.fresh() && answer.value().isPresent()) {
            guard.path.filter().ifPresent(filter -> filter.found(lookup));
        }
        if (!reader.background()) {
            guard.served.note(lookup.key, lookup.id, answer, loader);
        }
    }
}
