package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.roster.Marking;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;

/**
 * Stores a writer's own value after its invalidation, unless another write may be newer.
 *
 * <p>That other write has marked the key since this one began: before this one's mark, which the marking shows; or after,
 * which the second look shows; or after that look, and then its revocation takes the ticket or the entry.
 */
record Puts<V>(Node node, Entries<V> entries, Duration replicaLag) {

    /**
     * Encodes the value now. If it has changed by the commit, as an entity does when its version is raised, nobody knows which
     * of the two is the committed row, and neither is cached.
     */
    Optional<LaterFill> prepare(CacheKey key, Optional<V> value, OptionalLong begun) {
        boolean commitsLater = node.transactions.current() != null;
        return begun.isEmpty()
                ? Optional.empty()
                : entries.encode(key, value)
                        .map(payload -> new LaterFill(
                                key,
                                payload,
                                null,
                                () -> !commitsLater
                                        || entries.encode(key, value)
                                                .filter(payload::sameBytes)
                                                .isPresent(),
                                marks -> fill(key, payload, begun.getAsLong(), marks)));
    }

    /**
     * Stores a value that was loaded without a ticket, unless the key was written since. Either way the ticket is spent and every
     * node drops its copy, so that no load which was running can win. Gives false if the key needs invalidating.
     */
    CompletionStage<Boolean> fillAfterMiss(CacheKey key, Optional<V> value, OptionalLong begun) {
        Trust trust = node.coherence.trust(key.cache()).orElse(null);
        Entries.Payload payload = entries.encode(key, value).orElse(null);
        if (trust == null || payload == null || begun.isEmpty()) {
            return completedFuture(false);
        }
        long hash = KeyVersions.hash(key);
        return trust.vouchFor(node.store.claim(List.of(Tickets.claim(key, true))))
                .thenCompose(claimed -> {
                    Grant grant = Grant.of(claimed.get(0), trust).orElseThrow();
                    long now = trust.clock().latestMillisAt(node.time.now());
                    Optional<Entry> present = entries.find(grant.stored(), trust)
                            .filter(entry -> entries.freshness.of(entry, now) == Freshness.State.FRESH);
                    if (present.isPresent()) {
                        return completedFuture(present.get().holds(payload.bytes()));
                    }
                    return node.coherence.roster.readMarks(List.of(hash)).thenCompose(mark -> {
                        boolean current = trust.includes(mark.get(0), begun.getAsLong() - replicaLag.toNanos());
                        return (current
                                        ? entries.store(key, grant, payload, Duration.ZERO)
                                        : node.store.abandon(Map.of(key, grant.ticket())))
                                .thenCompose(spent -> node.coherence.tellAll(key.cache(), hash))
                                // Another load may have spent the ticket first, or the entry was not one to store.
                                .thenCompose(heard -> node.store.read(List.of(key)))
                                .thenApply(stored -> entries.find(stored.get(0), trust)
                                        .map(entry -> entry.holds(payload.bytes()))
                                        .orElse(!current));
                    });
                });
    }

    private CompletionStage<?> fill(CacheKey key, Entries.Payload payload, long begun, Map<Long, Marking> marks) {
        long hash = KeyVersions.hash(key);
        Marking own = marks.get(hash);
        Trust trust = node.coherence.trust(key.cache()).orElse(null);
        if (own == null || trust == null || !trust.includes(own.before(), begun)) {
            return completedFuture(null);
        }
        return trust.vouchFor(node.store.claim(List.of(Tickets.claim(key, true))))
                .thenCompose(claimed -> {
                    Grant grant = Grant.of(claimed.get(0), trust).orElseThrow();
                    return node.coherence
                            .roster
                            .readMarks(List.of(hash))
                            .thenCompose(mark -> mark.get(0) == own.after()
                                    ? entries.store(key, grant, payload, Duration.ZERO)
                                    : completedFuture(null));
                });
    }
}
