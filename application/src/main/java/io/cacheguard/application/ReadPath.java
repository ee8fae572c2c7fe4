package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Decides, without blocking, what a read has to do for each key that has no near copy. Each stage settles some keys and
 * passes the others on, as one batch. If the store fails or cannot be trusted, all go on to the origin, without tickets.
 */
record ReadPath<K, V>(
        Node node, CacheSpec<K, V> spec, Entries<V> entries, NearCache<K, V> near, Leaders<K, V> leaders) {

    /**
     * Gives every lookup its next {@link Step}. The stage ends within a few backend timeouts.
     *
     * @param impatient whether the reader has stopped waiting for other nodes
     */
    CompletionStage<?> look(List<Lookup<K, V>> lookups, Reader reader, boolean impatient) {
        return node.coherence
                .regainTrust()
                .thenApply(unused -> begin(lookups))
                .thenCompose(trust ->
                        trust.isEmpty() ? completedFuture(null) : askStore(lookups, reader, impatient, trust.get()))
                .handle((unused, storeFailure) ->
                        board(where(lookups, Lookup::unsettled), reader, storeFailure == null))
                .thenCompose(leaders::lockAndCheckAgain);
    }

    private CompletionStage<Void> askStore(List<Lookup<K, V>> lookups, Reader reader, boolean impatient, Trust trust) {
        return read(lookups, trust).thenCompose(missed -> {
            boolean storable = reader.data().begun().isPresent() && !impatient;
            List<Lookup<K, V>> claiming = where(missed, lookup -> storable && !lookup.starved());
            return claiming.isEmpty()
                    ? completedFuture(null)
                    : claim(claiming, trust)
                            .thenCompose(
                                    unused -> checkMarks(where(claiming, Lookup::unsettled), reader.data(), trust));
        });
    }

    private Optional<Trust> begin(List<Lookup<K, V>> lookups) {
        lookups.forEach(lookup -> lookup.moment = near.moment(lookup));
        Optional<Trust> trust = node.coherence.trust(spec.name());
        for (Lookup<K, V> lookup : lookups) {
            lookup.trust = trust.orElse(null);
            lookup.grant = null;
        }
        return trust;
    }

    private CompletionStage<List<Lookup<K, V>>> read(List<Lookup<K, V>> lookups, Trust trust) {
        return trust.vouchFor(node.store.read(Lists.transform(lookups, lookup -> lookup.id)))
                .thenApply(stored -> {
                    for (int i = 0; i < lookups.size(); i++) {
                        offer(lookups.get(i), stored.get(i));
                    }
                    return where(lookups, Lookup::unsettled);
                });
    }

    private CompletionStage<Void> claim(List<Lookup<K, V>> lookups, Trust trust) {
        return trust.vouchFor(node.store.claim(leaders.claims(lookups))).thenCompose(replies -> {
            for (int i = 0; i < lookups.size(); i++) {
                offer(lookups.get(i), replies.get(i).bytes());
                Grant.of(replies.get(i), trust).ifPresent(lookups.get(i)::granted);
            }
            // Bytes of no use may have arrived since the read. The second claim replaces them.
            List<Lookup<K, V>> again = where(lookups, lookup -> lookup.unsettled() && lookup.grant == null);
            return again.isEmpty() ? completedFuture(null) : claim(again, trust);
        });
    }

    /** Data can be older than its load. If it may be older than the key's last write, its ticket is no use. */
    private CompletionStage<Void> checkMarks(List<Lookup<K, V>> lookups, DataAge data, Trust trust) {
        Duration lag = spec.policy().replicaLag();
        if (lookups.isEmpty() || (data.current() && lag.isZero())) {
            return completedFuture(null);
        }
        long begun = (data.current() ? node.time.now() : data.begun().orElseThrow()) - lag.toNanos();
        return trust.vouchFor(node.coherence.roster.readMarks(
                        lookups.stream().map(Lookup::hash).toList()))
                .thenAccept(marks -> {
                    for (int i = 0; i < lookups.size(); i++) {
                        if (!trust.includes(marks.get(i), begun)) {
                            lookups.get(i).grant = null;
                        }
                    }
                });
    }

    /** Puts each lookup that may share a load on its flight, and passes on the leaders. */
    private List<Lookup<K, V>> board(List<Lookup<K, V>> lookups, Reader reader, boolean storeAnswered) {
        for (Lookup<K, V> lookup : lookups) {
            Grant grant = storeAnswered ? lookup.grant : null;
            lookup.grant = grant;
            if (reader.writing() != null) {
                lookup.step = grant != null ? new Step.LoadForCommit(grant, reader.writing()) : new Step.LoadAlone();
            } else if (grant == null && !reader.data().current()) {
                lookup.step = new Step.LoadAlone();
            } else {
                lookup.step = node.flights.board(lookup.id, grant, reader.arrival());
            }
        }
        return where(lookups, lookup -> lookup.step instanceof Step.Lead);
    }

    private void offer(Lookup<K, V> lookup, Optional<byte[]> stored) {
        lookup.replacing = stored.isPresent();
        leaders.usable(lookup, stored).ifPresent(entry -> lookup.step = new Step.Hit(entry));
    }
}
