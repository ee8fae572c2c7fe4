package io.cacheguard.application;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.transaction.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A node's caches whose entries other programs share, as every instance of an application shares those of Spring's Redis cache.
 * The cache's owner chooses the keys and the bytes. The guard adds one load across nodes, fills that a write cancels, writes that
 * follow transactions, and service without the store.
 *
 * <p>This is the interface for integrations such as the Spring Boot starter. Applications define a {@code CacheGuard} instead.
 */
public final class SharedCaches {
    /** A write outwaits a stall of so many backend timeouts. */
    private static final int WRITE_PATIENCE = 4;

    private static final int RENEWALS_PER_LEAD = 4;

    final Node node;
    final SharedStore store;
    final SharedWrites writes;
    final SharedWaits waits = new SharedWaits();
    final Refreshes refreshes;

    /** For how long a leader that has died keeps others waiting. */
    final Duration lead;

    final Deadlines renewals;
    private final CacheGuards guards;
    private final Map<Transaction, SharedWork> open = new ConcurrentHashMap<>();

    SharedCaches(CacheGuards guards, Node node, SharedStore store) {
        this.guards = guards;
        this.node = node;
        this.store = store;
        this.writes = new SharedWrites(node, new SharedDelivery(store), node.patientBreaker(WRITE_PATIENCE));
        this.refreshes = new Refreshes(node.time);
        this.lead = node.locks.headStart().isPositive() ? node.locks.headStart() : LockProvider.DEFAULT_HOLD_TIME;
        this.renewals = node.deadlines(lead.dividedBy(RENEWALS_PER_LEAD));
        node.cancelOnClose(writes);
        node.cancelOnClose(store.listen(new SharedStore.Listener() {
            @Override
            public void signalled(SharedKey key, Ticket ticket, boolean released) {
                waits.signal(key, new SharedWaits.Signal(ticket, released));
            }

            @Override
            public void written(SharedKey key) {
                SharedCopies.drop(node.coherence, key);
            }
        }));
    }

    /**
     * Defines a cache, with the settings that the node's customizers give it.
     *
     * @throws IllegalArgumentException if the name is taken on this node, or is not one that a cache can have
     */
    public SharedCache define(String name, SharedCache.Owner owner) {
        CacheDefinition<?, ?> definition = new CacheDefinition<>(guards, name, Object.class, Object.class);
        SharedSettings settings = definition.shared();
        guards.reserve(definition.name());
        SharedCache cache = new SharedCache(this, definition.name(), settings, owner);
        guards.list(cache.admin);
        return cache;
    }

    /** Begins a call on this thread, inside another if there is one. */
    public SharedCaller caller(@Nullable SharedCaller enclosing) {
        return new SharedCaller(this, enclosing);
    }

    /** Tries all that shared caches need of the store, and returns what went wrong. It blocks for a few timeouts at most. */
    public Optional<String> check() {
        return node.await(node.storeBreaker
                .insist(store::probe)
                .thenCompose(_ -> node.coherence.roster.renew(Duration.ZERO, Position.NONE))
                .handle((_, failure) -> Optional.ofNullable(failure)
                        .map(cause -> String.valueOf(Stages.bare(cause).getMessage()))));
    }

    public boolean isClosed() {
        return node.flights.closed();
    }

    boolean trusted(long now) {
        return node.coherence.trusted(now) && writes.allDelivered() && !isClosed();
    }

    /** Like {@link #trusted}, but blocks for one timeout at most if the node is about to be. */
    boolean becomesTrusted() {
        if (trusted(node.time.now())) {
            return true;
        }
        node.await(node.coherence.regainTrust());
        return trusted(node.time.now());
    }

    @Nullable
    SharedWork workOfThisThread(long writer) {
        Transaction transaction = node.transactions.running();
        return transaction == null ? null : workOf(transaction, writer);
    }

    SharedWork workOf(Transaction transaction, long writer) {
        return open.computeIfAbsent(transaction, _ -> {
            SharedWork work = new SharedWork(this, writer, transaction.readOnly());
            transaction.whenEnded(end -> {
                open.remove(transaction);
                return work.end(end);
            });
            return work;
        });
    }

    /** Writes outbox rows if the work is that of this thread's transaction, and returns their ids. */
    List<String> append(List<SharedChange> changes, @Nullable SharedWork work) {
        Transaction running = node.coherence.invalidations.hasOutbox() ? node.transactions.running() : null;
        return running == null || work == null || work.readOnly || !work.equals(open.get(running))
                ? List.of()
                : SharedDelivery.forOutbox(changes).stream()
                        .flatMap(invalidation -> node.transactions.append(invalidation).stream())
                        .toList();
    }
}
