package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Invalidator;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.store.CacheStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Takes invalidations to the store and to every node: mark, revoke, announce, in that order.
 *
 * <p>A load that claims after the revocation sees the mark, and one that claimed before has lost its ticket. A node that
 * reads the store after the announcement finds the entry gone, and a copy that it read before is dropped.
 *
 * @param shared delivers the outbox rows of shared caches
 */
record Delivery(
        CacheStore store,
        Function<List<Invalidation>, CompletionStage<?>> shared,
        Roster roster,
        LocalState state,
        Acknowledgements acknowledgements,
        Lease lease) {

    private static final int KEYS_PER_NOTICE = 500;

    /** More would keep the store from others for too long, when many writers share one command. */
    private static final int KEYS_AT_ONCE = 16;

    /**
     * Proof that invalidations are in the log.
     *
     * @param last whoever has applied this has applied the others
     * @param marks by key hash
     */
    record Receipt(Announced last, Map<Long, Marking> marks) {}

    /** Delivers at least one invalidation, without waiting for acknowledgements. */
    CompletionStage<Receipt> announce(List<Invalidation> invalidations) {
        Map<Long, Marking> marks = new HashMap<>();
        List<Invalidation> ofSharedCaches = Lookup.where(invalidations, SharedDelivery::isShared);
        // Nobody watches the name of a shared cache. Its announcement only gives the receipt.
        CompletionStage<Announced> last = ofSharedCaches.isEmpty()
                ? completedFuture(null)
                : shared.apply(ofSharedCaches)
                        .thenCompose(_ ->
                                announce(new Notice(ofSharedCaches.getFirst().cache(), List.of(0L))));
        for (Invalidation invalidation : Lookup.where(invalidations, each -> !SharedDelivery.isShared(each))) {
            String cache = invalidation.cache();
            if (invalidation.all()) {
                last = last.thenCompose(_ -> announce(new Notice(cache, List.of())));
            }
            for (List<String> part : Lists.partition(invalidation.keys(), KEYS_PER_NOTICE)) {
                last = last.thenCompose(_ -> invalidate(cache, part, marks));
            }
        }
        return last.thenApply(announced -> new Receipt(announced, marks));
    }

    CompletionStage<Void> acknowledged(Receipt receipt, boolean byEveryone) {
        return acknowledgements.await(receipt.last(), byEveryone);
    }

    CompletionStage<Announced> announce(Notice notice) {
        int connection = lease.connection();
        return roster.announce(List.of(notice)).thenApply(replies -> heard(replies.get(0), connection));
    }

    private CompletionStage<Announced> invalidate(String cache, List<String> texts, Map<Long, Marking> marks) {
        List<CacheKey> keys =
                texts.stream().map(text -> new CacheKey(cache, text)).toList();
        Notice notice = new Notice(cache, keys.stream().map(KeyVersions::hash).toList());
        int connection = lease.connection();
        return roster.invalidator()
                .filter(atOnce -> keys.size() <= KEYS_AT_ONCE)
                .map(atOnce -> atOnce.invalidate(keys, notice))
                .orElseGet(() -> stepByStep(keys, notice))
                .thenApply(result -> {
                    for (int i = 0; i < keys.size(); i++) {
                        marks.put(notice.keys().get(i), result.markings().get(i));
                    }
                    Marking first = result.markings().get(0);
                    // Any other mark was pushed past the one before it, and may be ahead of the clock.
                    if (first.after() > first.before() + 1) {
                        lease.sawTime(first.after(), connection);
                    }
                    return heard(result.announced(), connection);
                });
    }

    /** If the roster answers and the keys' shard does not, only a new epoch keeps their entries from coming back. */
    private CompletionStage<Invalidator.Result> stepByStep(List<CacheKey> keys, Notice notice) {
        return roster.mark(notice.keys())
                .thenCompose(markings -> store.revoke(keys)
                        .handle((_, failure) -> failure == null ? notice : new Notice(notice.cache(), List.of()))
                        .thenCompose(told -> roster.announce(List.of(told)))
                        .thenApply(replies -> new Invalidator.Result(markings, replies.get(0))));
    }

    private Announced heard(Announced announced, int connection) {
        Announcement announcement = announced.announcement();
        if (announcement.notice().clears()) {
            lease.sawTime(announcement.epoch(), connection);
        }
        state.hear(List.of(announcement));
        return announced;
    }
}
