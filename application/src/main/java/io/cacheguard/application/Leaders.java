package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.store.Claimed;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Settles, for flights that have just been made, whether this node loads or another does. */
record Leaders<K, V>(Node node, CacheSpec<K, V> spec, Appraisal<K, V> appraisal) {

    /** The signal may be lost, or the holder dead. */
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofMillis(300);

    /** If the lock has failed, the store may be about to. The caller should not pay a second timeout to find out. */
    private static final Duration CHECK_LIMIT_WITHOUT_LOCK = Duration.ofMillis(200);

    /** Turns the leaders that need not load into followers. If a backend fails, they load. */
    CompletionStage<?> lockAndCheckAgain(List<Lookup<K, V>> all) {
        all.forEach(leader -> limit(flight(leader)));
        List<Lookup<K, V>> leaders = where(all, leader -> leader.grant != null);
        if (leaders.isEmpty()) {
            return completedFuture(null);
        }
        List<String> names =
                leaders.stream().map(leader -> flight(leader).lockName()).toList();
        return node.locks
                .tryLock(names)
                .handle((granted, lockFailure) -> lockFailure == null
                        ? settle(leaders, hold(leaders, names, granted), checkAgain(leaders))
                        : settle(leaders, Set.of(), briefly(checkAgain(leaders))))
                .thenCompose(settled -> settled);
    }

    private void limit(Flight flight) {
        flight.onRetire(node.time.after(spec.policy().loadLimit(), () -> {
            node.events.publish(new CacheEvent.LoadOverdue(spec.name()));
            flight.end(Outcome.Empty.LOOK_AGAIN);
        })::cancel);
    }

    /** Ties each granted lock to its flight, and returns the flights whose lock another node has. */
    private Set<Flight> hold(List<Lookup<K, V>> leaders, List<String> names, Map<String, HeldLock> granted) {
        Set<Flight> contended = new HashSet<>();
        for (int i = 0; i < leaders.size(); i++) {
            Flight flight = flight(leaders.get(i));
            HeldLock lock = granted.get(names.get(i));
            if (lock == null) {
                contended.add(flight);
                node.flights.listen(flight);
            } else {
                flight.onRetire(lock::release);
                Stages.always(lock.lost(), () -> node.events.publish(new CacheEvent.LockLost(spec.name())));
            }
        }
        return contended;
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

    private CompletionStage<Void> settle(
            List<Lookup<K, V>> leaders, Set<Flight> contended, CompletionStage<List<Claimed>> check) {
        return check.handle((replies, storeFailure) -> {
            for (int i = 0; i < leaders.size(); i++) {
                Lookup<K, V> leader = leaders.get(i);
                Flight flight = flight(leader);
                if (storeFailure == null && overtaken(leader, replies.get(i))) {
                    leader.follow(flight);
                } else if (contended.contains(flight)) {
                    awaitOtherNode(flight, trust(leader));
                    leader.follow(flight);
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
    private void awaitOtherNode(Flight flight, Trust trust) {
        node.events.publish(new CacheEvent.LockContended(spec.name()));
        flight.onRetire(node.time.after(LOOK_AGAIN_AFTER, () -> flight.end(Outcome.Empty.LOOK_AGAIN))::cancel);
        Stages.whenDone(
                flight.signalled.thenCompose(unused -> trust.vouchFor(node.store.read(List.of(flight.key)))),
                (stored, storeFailure) -> flight.end(
                        outcome(storeFailure == null ? appraisal.fresh(stored.get(0), trust) : Optional.empty())));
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
