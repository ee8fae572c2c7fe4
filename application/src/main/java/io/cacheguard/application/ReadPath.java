package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * Decides, without blocking, what a read has to do for each of its keys. Each stage settles some keys and passes the
 * others on, as one batch. A stage whose backend fails passes on all, so that the origin answers.
 */
final class ReadPath<K, V> {

    /** A ticket outlives the load limit by this factor, so that a very slow load is still cached. */
    private static final int TICKET_LIFETIME_IN_LOAD_LIMITS = 20;

    private final Node node;
    private final String cache;
    private final Duration loadLimit;
    private final Entries<V> entries;
    private final RemoteLoads remoteLoads;

    ReadPath(Node node, CacheSpec<K, V> spec, Entries<V> entries) {
        this.node = node;
        this.cache = spec.name();
        this.loadLimit = spec.policy().loadLimit();
        this.entries = entries;
        this.remoteLoads = new RemoteLoads(node, entries);
    }

    /** Gives every lookup its next {@link Step}. The stage ends within a few backend timeouts. */
    CompletionStage<?> look(List<Lookup<K, V>> lookups, Reader reader) {
        lookups.forEach(lookup -> lookup.grant = null);
        return read(where(lookups, lookup -> !node.invalidations.undelivered(lookup.id)))
                .thenCompose(missed -> claim(where(missed, lookup -> wantsTicket(lookup, reader))))
                .handle((unused, storeFailure) -> board(where(lookups, ReadPath::unsettled), reader))
                .thenCompose(this::lock);
    }

    private CompletionStage<List<Lookup<K, V>>> read(List<Lookup<K, V>> lookups) {
        return lookups.isEmpty()
                ? completedFuture(lookups)
                : node.store.read(Lists.transform(lookups, lookup -> lookup.id)).thenApply(stored -> {
                    for (int i = 0; i < lookups.size(); i++) {
                        offer(lookups.get(i), stored.get(i));
                    }
                    return where(lookups, ReadPath::unsettled);
                });
    }

    /** A reader that has no ticket waits for no other node, and what it loads is not stored. */
    private static boolean wantsTicket(Lookup<?, ?> lookup, Reader reader) {
        return !reader.inTransaction() && !reader.impatient() && !lookup.starved();
    }

    private CompletionStage<Void> claim(List<Lookup<K, V>> lookups) {
        return lookups.isEmpty()
                ? completedFuture(null)
                : node.store.claim(claims(lookups)).thenCompose(replies -> {
                    for (int i = 0; i < lookups.size(); i++) {
                        offer(lookups.get(i), replies.get(i).bytes());
                        grant(replies.get(i)).ifPresent(lookups.get(i)::granted);
                    }
                    // Bytes of no use may have arrived since the read. The second claim replaces them.
                    return claim(where(lookups, lookup -> unsettled(lookup) && lookup.grant == null));
                });
    }

    /** Puts each lookup on its flight, and passes on the leaders that have a ticket. */
    private List<Lookup<K, V>> board(List<Lookup<K, V>> lookups, Reader reader) {
        for (Lookup<K, V> lookup : lookups) {
            lookup.step = reader.inTransaction()
                    ? new Step.LoadAlone()
                    : node.flights.board(lookup.id, lookup.grant, reader.arrival());
            if (lookup.step instanceof Step.Lead lead) {
                limit(lead.flight());
            }
        }
        return where(lookups, lookup -> lookup.step instanceof Step.Lead && lookup.grant != null);
    }

    private void limit(Flight flight) {
        flight.onRetire(node.time.after(loadLimit, () -> {
            node.events.publish(new CacheEvent.LoadOverdue(cache));
            flight.end(Outcome.Empty.LOOK_AGAIN);
        })::cancel);
    }

    private CompletionStage<?> lock(List<Lookup<K, V>> leaders) {
        if (leaders.isEmpty()) {
            return completedFuture(null);
        }
        List<String> names =
                leaders.stream().map(leader -> flight(leader).lockName()).toList();
        return node.locks
                .tryLock(names)
                .thenApply(granted -> hold(leaders, names, granted))
                .exceptionally(lockFailure -> Set.of())
                .thenCompose(contended -> checkAgain(leaders, contended));
    }

    /** Ties each granted lock to its flight, and returns the flights whose lock another node has. */
    private Set<Flight> hold(List<Lookup<K, V>> leaders, List<String> names, Map<String, HeldLock> granted) {
        Set<Flight> contended = new HashSet<>();
        for (int i = 0; i < leaders.size(); i++) {
            Flight flight = flight(leaders.get(i));
            HeldLock lock = granted.get(names.get(i));
            if (lock == null) {
                contended.add(flight);
            } else {
                flight.onRetire(lock::release);
                Stages.always(lock.lost(), () -> node.events.publish(new CacheEvent.LockLost(cache)));
            }
        }
        return contended;
    }

    /** Those without the lock check too: the holder's signal may have come before their flight was there to hear it. */
    private CompletionStage<?> checkAgain(List<Lookup<K, V>> leaders, Set<Flight> contended) {
        return node.store.claim(claims(leaders)).handle((replies, storeFailure) -> {
            for (int i = 0; i < leaders.size(); i++) {
                Lookup<K, V> leader = leaders.get(i);
                Flight flight = flight(leader);
                if (storeFailure == null && overtaken(leader, flight, replies.get(i))) {
                    leader.step = new Step.Follow(flight);
                } else if (contended.contains(flight)) {
                    remoteLoads.await(flight);
                    leader.step = new Step.Follow(flight);
                }
            }
            return null;
        });
    }

    /** Ends the flight if the entry has arrived or the ticket has changed since the first claim. */
    private boolean overtaken(Lookup<K, V> leader, Flight flight, Claimed reply) {
        Optional<Entry> entry = usable(leader, reply.bytes());
        Optional<Grant> confirmed = grant(reply)
                .filter(grant ->
                        grant.ticket().equals(requireNonNull(leader.grant).ticket()));
        if (entry.isEmpty() && confirmed.isPresent()) {
            flight.grant = confirmed.get();
            return false;
        }
        flight.end(entry.<Outcome>map(Outcome.Found::new).orElse(Outcome.Empty.LOOK_AGAIN));
        return true;
    }

    private void offer(Lookup<K, V> lookup, Optional<byte[]> stored) {
        lookup.replacing = stored.isPresent();
        usable(lookup, stored).ifPresent(entry -> lookup.step = new Step.Hit(entry));
    }

    private Optional<Entry> usable(Lookup<K, V> lookup, Optional<byte[]> stored) {
        return entries.find(stored).filter(entry -> !entry.equals(lookup.undecodable));
    }

    private List<Claim> claims(List<Lookup<K, V>> lookups) {
        Duration lifetime = loadLimit.multipliedBy(TICKET_LIFETIME_IN_LOAD_LIMITS);
        return lookups.stream()
                .map(lookup -> new Claim(lookup.id, lifetime, lookup.replacing))
                .toList();
    }

    private Optional<Grant> grant(Claimed reply) {
        return reply.ticket().map(ticket -> new Grant(ticket, reply.bytes(), reply.storeMillis(), node.time.now()));
    }

    private static boolean unsettled(Lookup<?, ?> lookup) {
        return lookup.step instanceof Step.Look;
    }

    private static Flight flight(Lookup<?, ?> leader) {
        return ((Step.Lead) leader.step).flight();
    }
}
