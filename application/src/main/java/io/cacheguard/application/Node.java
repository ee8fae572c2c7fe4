package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.transaction.Transactions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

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
        this.store = new GuardedStore(parts.store(), breaker.apply(CacheEvent.Backend.STORE));
        this.locks = new GuardedLocks(parts.locks(), breaker.apply(CacheEvent.Backend.LOCK));
        Optional<Outbox> outbox =
                parts.outbox().map(given -> new GuardedOutbox(given, breaker.apply(CacheEvent.Backend.OUTBOX)));
        this.coherence = new Coherence(store, outbox, parts.lease(), parts.timeout(), time, events);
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
