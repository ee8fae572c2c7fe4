package io.cacheguard.application;

import static io.cacheguard.application.Lookup.where;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.HeadStart;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/**
 * Decides, without blocking, what a read has to do for each key that has no near copy: this node's flight, the key filter,
 * the store, a ticket, its mark, a flight, and then for {@link Leaders} the lock. Each stage settles some keys and passes
 * the others on, as one batch. If the store fails or cannot be trusted, all go on to the origin, without tickets.
 */
record ReadPath<K, V>(
        Node node,
        CacheSpec<K, V> spec,
        NearCache<K, V> near,
        Optional<KeyFilter<K>> filter,
        Appraisal<K, V> appraisal,
        Leaders<K, V> leaders,
        MissStreak misses) {

    /** How far a look goes for the keys that have no entry. */
    enum Reach {
        /** Nowhere: they stay unsettled. */
        ENTRIES,
        /** To a flight without a ticket, which waits for no other node. */
        THIS_NODE,
        ALL_NODES
    }

    /** Gives the lookups their next {@link Step}. The stage ends within a few backend timeouts. */
    CompletionStage<?> look(List<Lookup<K, V>> lookups, Reader reader, DataAge data, Reach reach) {
        CompletionStage<Void> asked = node.coherence.trusted(node.time.now())
                ? ask(lookups, reader, data, reach)
                : node.coherence.regainTrust().thenCompose(_ -> ask(lookups, reader, data, reach));
        return asked.handle((_, storeFailure) -> board(
                        where(lookups, lookup -> lookup.unsettled() && (lookup.refreshing || reach != Reach.ENTRIES)),
                        reader,
                        data,
                        storeFailure == null))
                .thenCompose(leaders::settle);
    }

    private CompletionStage<Void> ask(List<Lookup<K, V>> lookups, Reader reader, DataAge data, Reach reach) {
        lookups.forEach(lookup -> lookup.moment = near.moment(lookup.hash()));
        Optional<Trust> trust = near.bypassed() ? Optional.empty() : node.coherence.trust(spec.name());
        lookups.forEach(lookup -> lookup.beginLook(trust.orElse(null)));
        return trust.isPresent() ? askStore(lookups, reader, data, reach, trust.get()) : completedFuture(null);
    }

    private CompletionStage<Void> askStore(
            List<Lookup<K, V>> lookups, Reader reader, DataAge data, Reach reach, Trust trust) {
        for (Lookup<K, V> lookup : lookups) {
            Flight running = reader.writing() != null || reach == Reach.THIS_NODE || lookup.peeking()
                    ? null
                    : node.flights.stillCurrent(lookup, near);
            if (running != null) {
                lookup.follow(running);
            } else if (filter.isPresent() && filter.get().refuses(lookup)) {
                lookup.step = new Step.Refused();
            }
        }
        List<Lookup<K, V>> asking = where(lookups, Lookup::unsettled);
        Predicate<Lookup<K, V>> mayClaim = lookup ->
                data.begun().isPresent() && (lookup.refreshing || reach == Reach.ALL_NODES) && !lookup.starved();
        // A claim reads too, but costs the store more.
        boolean claimAtOnce =
                asking.isEmpty() || (misses.lasts() && asking.stream().allMatch(mayClaim));
        if (claimAtOnce) {
            return getTickets(asking, reader, data, trust);
        }
        return node.store.read(Lists.transform(asking, lookup -> lookup.id)).thenCompose(stored -> {
            trust.requireSameServer();
            for (int i = 0; i < asking.size(); i++) {
                offer(asking.get(i), stored.get(i));
            }
            return getTickets(
                    where(asking, lookup -> lookup.unsettled() && mayClaim.test(lookup)), reader, data, trust);
        });
    }

    private CompletionStage<Void> getTickets(List<Lookup<K, V>> lookups, Reader reader, DataAge data, Trust trust) {
        if (lookups.isEmpty()) {
            return completedFuture(null);
        }
        boolean sureToLead = reader.writing() == null && !needsMarks(data);
        return claim(lookups, trust, sureToLead ? leaders.headStart(trust) : Optional.empty())
                .thenCompose(_ -> checkMarks(where(lookups, Lookup::unsettled), data, trust));
    }

    private void offer(Lookup<K, V> lookup, Optional<byte[]> stored) {
        misses.note(stored.isEmpty());
        appraisal.offer(lookup, stored);
    }

    private CompletionStage<Void> claim(List<Lookup<K, V>> lookups, Trust trust, Optional<HeadStart> headStart) {
        List<Claim> claims = new ArrayList<>(lookups.size());
        for (Lookup<K, V> lookup : lookups) {
            lookup.spentBeforeClaim = node.flights.spent.now();
            claims.add(Tickets.claimToLead(lookup.id, lookup.replacing, headStart));
        }
        return trust.vouchFor(node.store.claim(claims)).thenCompose(replies -> {
            for (int i = 0; i < lookups.size(); i++) {
                offer(lookups.get(i), replies.get(i).bytes());
                Grant.of(replies.get(i), trust).ifPresent(lookups.get(i)::granted);
            }
            // Bytes of no use may have arrived since the read. The second claim replaces them.
            List<Lookup<K, V>> again = where(lookups, lookup -> lookup.unsettled() && lookup.grant == null);
            return again.isEmpty() ? completedFuture(null) : claim(again, trust, headStart);
        });
    }

    /** Data can be older than its load. If it may be older than the key's last write, its ticket is no use. */
    private CompletionStage<Void> checkMarks(List<Lookup<K, V>> lookups, DataAge data, Trust trust) {
        if (lookups.isEmpty() || !needsMarks(data)) {
            return completedFuture(null);
        }
        long begun = (data.current() ? node.time.now() : data.begun().orElseThrow())
                - spec.policy().replicaLag().toNanos();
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

    private boolean needsMarks(DataAge data) {
        return !data.current() || !spec.policy().replicaLag().isZero();
    }

    /** Puts each lookup that may share a load on its flight, and passes on the leaders. */
    private List<Lookup<K, V>> board(List<Lookup<K, V>> lookups, Reader reader, DataAge data, boolean storeAnswered) {
        if (!storeAnswered) {
            // A store that is out of memory refuses claims, and still answers reads.
            misses.note(false);
        }
        for (Lookup<K, V> lookup : lookups) {
            Grant grant = storeAnswered ? lookup.grant : null;
            lookup.grant = grant;
            if (grant == null && lookup.refreshing) {
                lookup.step = new Step.Hit(requireNonNull(lookup.previous));
            } else if (reader.writing() != null) {
                lookup.step = grant != null ? inTransaction(lookup, grant, reader.writing()) : new Step.LoadAlone();
            } else if (grant == null && !data.current()) {
                lookup.step = new Step.LoadAlone();
            } else {
                node.flights.board(lookup, reader.arrival());
            }
        }
        return where(lookups, lookup -> lookup.step instanceof Step.Lead);
    }

    private Step inTransaction(Lookup<K, V> lookup, Grant grant, UnitOfWork work) {
        return work.loaded(lookup.id, grant)
                .flatMap(appraisal.entries()::unshared)
                .<Step>map(Step.Hit::new)
                .orElseGet(() -> new Step.LoadForCommit(grant, work));
    }
}
