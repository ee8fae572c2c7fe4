package io.cacheguard.application;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.transaction.Transactions;
import java.time.Duration;

/** The collaborators that all caches of one {@link CacheGuards} share. */
final class Node {

    final CacheStore store;
    final LockProvider locks;
    final Time time;
    final Events events;
    final Flights flights = new Flights();
    final Invalidations invalidations;
    final OpenTransactions transactions;

    private final Subscription signals;

    Node(CacheStore store, LockProvider locks, Transactions transactions, Time time, Events events, Duration timeout) {
        this.store = new GuardedStore(store, new Breaker(CacheEvent.Backend.STORE, timeout, time, events));
        this.locks = new GuardedLocks(locks, new Breaker(CacheEvent.Backend.LOCK, timeout, time, events));
        this.time = time;
        this.events = events;
        this.invalidations = new Invalidations(this.store, time, events);
        this.transactions = new OpenTransactions(transactions, invalidations);
        this.signals = store.onSignal(flights::signal);
    }

    void close() {
        flights.close();
        signals.cancel();
        invalidations.close();
        time.shutdown().run();
    }
}
