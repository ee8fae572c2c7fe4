package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.base.Throwables;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.transaction.Transactions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The collaborators that all caches of one {@link CacheGuards} share. */
final class Node {

    final CacheStore store;
    final LockProvider locks;
    final Time time;
    final Background background;
    final Events events;
    final Flights flights = new Flights();
    final Coherence coherence;
    final OpenTransactions transactions;
    final Switchboard switchboard;
    final LoadObserver observer;
    final Yielding yielding;
    final Breaker storeBreaker;
    final Optional<SharedStore> sharedStore;
    private final Duration timeout;

    private final Queue<Subscription> subscriptions = new ConcurrentLinkedQueue<>();

    /** What a node is made from. */
    record Parts(
            CacheStore store,
            LockProvider locks,
            Transactions transactions,
            Optional<Outbox> outbox,
            Duration timeout,
            Duration lease,
            LoadObserver observer) {}

    Node(Parts parts, Time time, Background background, Events events) {
        this.background = background;
        Function<CacheEvent.Backend, Breaker> breaker = backend -> new Breaker(
                backend, deadlines(parts.timeout()), deadlines(Breaker.patient(parts.timeout())), time, events);
        this.time = time;
        this.events = events;
        this.timeout = parts.timeout();
        this.storeBreaker = breaker.apply(CacheEvent.Backend.STORE);
        this.store = new GuardedStore(parts.store(), storeBreaker);
        this.sharedStore = parts.store().shared();
        this.locks = new GuardedLocks(parts.locks(), breaker.apply(CacheEvent.Backend.LOCK));
        Optional<Outbox> outbox =
                parts.outbox().map(given -> new GuardedOutbox(given, breaker.apply(CacheEvent.Backend.OUTBOX)));
        this.coherence = new Coherence(store, this::relayShared, outbox, parts.lease(), parts.timeout(), time, events);
        this.transactions = new OpenTransactions(parts.transactions(), outbox, coherence.invalidations, time);
        this.switchboard = new Switchboard(store, coherence, time);
        this.observer = parts.observer();
        this.yielding = new Yielding(time.ticker(), Thread::yield);
        cancelOnClose(switchboard.sleeper);
        cancelOnClose(store.onSignal(flights::signal));
    }

    Deadlines deadlines(Duration length) {
        Deadlines deadlines = new Deadlines(time, length);
        cancelOnClose(deadlines);
        return deadlines;
    }

    /** Returns a bound on calls to the store that is so many times the usual one. */
    Breaker patientBreaker(int timeouts) {
        Deadlines limit = deadlines(timeout.multipliedBy(timeouts));
        return new Breaker(CacheEvent.Backend.STORE, limit, limit, time, events);
    }

    /** Blocks until a stage that is bounded has ended, whether or not the thread is interrupted. */
    <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        yielding.awhile(future);
        return join(future);
    }

    /** Returns the result, or throws the failure itself. */
    static <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(Stages.bare(e));
            throw e;
        }
    }

    Trust awaitTrust(String cache) {
        await(coherence.regainTrust());
        return coherence.trust(cache).orElseThrow(() -> new BackendException("The store is out of reach"));
    }

    private CompletionStage<?> relayShared(List<Invalidation> invalidations) {
        return sharedStore.isEmpty()
                ? completedFuture(null)
                : new SharedDelivery(sharedStore.get()).relay(invalidations, storeBreaker);
    }

    void cancelOnClose(Subscription subscription) {
        subscriptions.add(subscription);
    }

    void close() {
        Map<CacheKey, Ticket> abandoned = flights.close();
        if (!abandoned.isEmpty()) {
            store.abandon(abandoned);
        }
        for (Subscription next = subscriptions.poll(); next != null; next = subscriptions.poll()) {
            next.cancel();
        }
        coherence.close();
        background.shutdown().run();
        time.shutdown().run();
    }
}
