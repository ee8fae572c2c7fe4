package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.HeadStart;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Settles, for flights that have just been made, whether this node loads or another does: by the ticket's {@linkplain HeadStart
 * head start} while it has one, and else by the lock.
 */
final class Leaders<K, V> {

    /** The signal may be lost, or the holder dead. */
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofMillis(300);

    /** If the lock has failed, the store may be about to. The caller should not pay a second timeout to find out. */
    private static final Duration CHECK_LIMIT_WITHOUT_LOCK = Duration.ofMillis(200);

    private static final Duration LOCK_AT_THE_LATEST_AFTER = Duration.ofMillis(100);

    private enum Ahead {
        THIS_NODE,
        ANOTHER_NODE,
        NOBODY
    }

    private final Node node;
    private final CacheSpec<K, V> spec;
    private final Appraisal<K, V> appraisal;
    private final Duration headStart;
    private final Deadlines loadLimits;
    private final Deadlines lateLocks;

    Leaders(Node node, CacheSpec<K, V> spec, Appraisal<K, V> appraisal) {
        this.node = node;
        this.spec = spec;
        this.appraisal = appraisal;
        this.headStart =
                Collections.min(List.of(node.locks.headStart(), spec.policy().loadLimit()));
        this.loadLimits = node.deadlines(spec.policy().loadLimit());
        this.lateLocks = node.deadlines(Collections.min(List.of(LOCK_AT_THE_LATEST_AFTER, headStart.dividedBy(4))));
    }

    /** Returns what to claim with, for a caller that is sure to lead a flight if it makes the ticket. */
    Optional<HeadStart> headStart(Trust trust) {
        return headStart.isZero()
                ? Optional.empty()
                : Optional.of(new HeadStart(node.coherence.roster.node() + inEpoch(trust), headStart));
    }

    /** Turns the leaders that need not load into followers. If a backend fails, they load. */
    CompletionStage<?> settle(List<Lookup<K, V>> all) {
        if (all.isEmpty()) {
            return completedFuture(null);
        }
        all.forEach(leader -> limit(flight(leader)));
        List<Lookup<K, V>> open =
                where(all, leader -> leader.grant != null && !settledByHeadStart(leader, leader.grant));
        // Those who are behind leave the lock alone, since the node that is ahead may yet need it.
        List<Lookup<K, V>> behind = where(open, this::behind);
        List<Lookup<K, V>> contending = where(open, leader -> !behind(leader));
        CompletionStage<?> locked = contending.isEmpty() ? completedFuture(null) : lockAndCheckAgain(contending);
        return behind.isEmpty()
                ? locked
                : locked.runAfterBoth(
                        conclude(behind, Set.copyOf(Lookup.flightsLed(behind)), checkAgain(behind)), () -> {});
    }

    private void limit(Flight flight) {
        flight.onRetire(loadLimits.set(() -> {
            node.events.publish(new CacheEvent.LoadOverdue(spec.name()));
            flight.end(Outcome.Empty.LOOK_AGAIN);
        })::cancel);
    }

    /** It saves the second check too, unless the ticket may have been spent while the claim's reply was on its way. */
    private boolean settledByHeadStart(Lookup<K, V> leader, Grant grant) {
        Flight flight = flight(leader);
        Ahead ahead = ahead(grant.ahead(), grant.trust());
        if (ahead == Ahead.ANOTHER_NODE) {
            node.flights.listen(flight);
        }
        if (ahead == Ahead.NOBODY || node.flights.spent.perhapsSince(grant.ticket(), leader.spentBeforeClaim)) {
            return false;
        }
        if (ahead == Ahead.THIS_NODE) {
            flight.ahead = true;
            flight.onRetire(lateLocks.set(() -> lockLate(flight, grant))::cancel);
        } else {
            awaitOtherNode(leader);
        }
        return true;
    }

    /** A load that is not quick takes the lock, which is renewed, long before its head start is over. */
    private void lockLate(Flight flight, Grant grant) {
        String name = flight.lockName();
        node.store.claim(List.of(Tickets.confirm(
                flight.key, grant.stored().isPresent(), spec.policy().loadLimit())));
        Stages.whenDone(node.locks.tryLock(List.of(name)), (granted, failure) -> {
            HeldLock lock = failure == null ? granted.get(name) : null;
            if (lock != null) {
                hold(flight, lock);
            } else {
                node.events.publish(new CacheEvent.LockLost(spec.name()));
            }
        });
    }

    private CompletionStage<?> lockAndCheckAgain(List<Lookup<K, V>> leaders) {
        List<String> names =
                leaders.stream().map(leader -> flight(leader).lockName()).toList();
        return node.locks
                .tryLock(names)
                .handle((granted, lockFailure) -> lockFailure == null
                        ? conclude(leaders, holdAll(leaders, names, granted), checkAgain(leaders))
                        : conclude(leaders, Set.of(), briefly(checkAgain(leaders))))
                .thenCompose(settled -> settled);
    }

    /** Ties each granted lock to its flight, and returns the flights whose lock another node has. */
    private Set<Flight> holdAll(List<Lookup<K, V>> leaders, List<String> names, Map<String, HeldLock> granted) {
        Set<Flight> contended = new HashSet<>();
        for (int i = 0; i < leaders.size(); i++) {
            Flight flight = flight(leaders.get(i));
            HeldLock lock = granted.get(names.get(i));
            if (lock == null) {
                contended.add(flight);
                node.flights.listen(flight);
            } else {
                hold(flight, lock);
            }
        }
        return contended;
    }

    private void hold(Flight flight, HeldLock lock) {
        flight.onRetire(lock::release);
        Stages.always(lock.lost(), () -> node.events.publish(new CacheEvent.LockLost(spec.name())));
    }

    /** Those without the lock check too: the holder's signal may have come before they listened. */
    private CompletionStage<List<Claimed>> checkAgain(List<Lookup<K, V>> leaders) {
        return trust(leaders.get(0))
                .vouchFor(node.store.claim(leaders.stream()
                        .map(leader -> Tickets.confirm(
                                leader.id, leader.replacing, spec.policy().loadLimit()))
                        .toList()));
    }

    private <T> CompletionStage<T> briefly(CompletionStage<T> reply) {
        CompletableFuture<T> bounded = reply.toCompletableFuture().copy();
        node.time.unlessDone(bounded, CHECK_LIMIT_WITHOUT_LOCK, () -> bounded.cancel(false));
        return bounded;
    }

    private CompletionStage<Void> conclude(
            List<Lookup<K, V>> leaders, Set<Flight> contended, CompletionStage<List<Claimed>> check) {
        return check.handle((replies, storeFailure) -> {
            for (int i = 0; i < leaders.size(); i++) {
                Lookup<K, V> leader = leaders.get(i);
                Flight flight = flight(leader);
                if (storeFailure == null && overtaken(leader, replies.get(i))) {
                    leader.follow(flight);
                } else if (contended.contains(flight) || behind(leader)) {
                    awaitOtherNode(leader);
                }
            }
            return null;
        });
    }

    /** Ends the flight if the entry has arrived or the ticket has changed since the first claim. */
    private boolean overtaken(Lookup<K, V> leader, Claimed reply) {
        Flight flight = flight(leader);
        Optional<Entry> entry = appraisal.replacement(leader, reply.bytes());
        if (entry.isEmpty()
                && reply.ticket()
                        .equals(Optional.of(requireNonNull(leader.grant).ticket()))) {
            flight.grant = Grant.of(reply, trust(leader)).orElseThrow();
            return false;
        }
        flight.end(outcome(entry));
        return true;
    }

    /** No thread waits for this, and one read serves the whole flight. */
    private void awaitOtherNode(Lookup<K, V> leader) {
        Flight flight = flight(leader);
        Trust trust = trust(leader);
        node.events.publish(new CacheEvent.LockContended(spec.name()));
        flight.onRetire(node.time.after(LOOK_AGAIN_AFTER, () -> flight.end(Outcome.Empty.LOOK_AGAIN))::cancel);
        Stages.whenDone(
                flight.signalled.thenCompose(_ -> trust.vouchFor(node.store.read(List.of(flight.key)))),
                (stored, storeFailure) -> flight.end(
                        outcome(storeFailure == null ? appraisal.fresh(stored.get(0), trust) : Optional.empty())));
        leader.follow(flight);
    }

    private boolean behind(Lookup<K, V> leader) {
        return ahead(requireNonNull(flight(leader).grant).ahead(), trust(leader)) == Ahead.ANOTHER_NODE;
    }

    /** A head start from before a clear is that of a load which was cancelled, and holds nobody up. */
    private Ahead ahead(Optional<String> holder, Trust trust) {
        if (holder.isEmpty() || !holder.get().endsWith(inEpoch(trust))) {
            return Ahead.NOBODY;
        }
        return holder.get().startsWith(node.coherence.roster.node() + '@') ? Ahead.THIS_NODE : Ahead.ANOTHER_NODE;
    }

    private static String inEpoch(Trust trust) {
        return "@" + trust.epoch();
    }

    private static Outcome outcome(Optional<Entry> entry) {
        return entry.<Outcome>map(Outcome.Found::new).orElse(Outcome.Empty.LOOK_AGAIN);
    }

    private static Trust trust(Lookup<?, ?> leader) {
        return requireNonNull(leader.trust);
    }

    private static Flight flight(Lookup<?, ?> leader) {
        return ((Step.Lead) leader.step).flight();
    }
}
