package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.HeadStart;
import io.cacheguard.domain.store.Ticket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** A store behind a timeout and a breaker. */
record GuardedStore(CacheStore store, Breaker breaker) implements CacheStore {

    @Override
    public CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys) {
        return breaker.call(() -> store.read(keys));
    }

    @Override
    public CompletionStage<List<Claimed>> claim(List<Claim> claims) {
        return breaker.call(() -> store.claim(claims), late -> giveUpHeadStarts(claims, late));
    }

    @Override
    public CompletionStage<List<Boolean>> fill(List<Fill> fills) {
        return breaker.call(() -> store.fill(fills));
    }

    @Override
    public CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets) {
        return breaker.call(() -> store.abandon(tickets));
    }

    /** Always tried: other nodes may be reading from a store that this node's breaker has given up on. */
    @Override
    public CompletionStage<Void> revoke(List<CacheKey> keys) {
        return breaker.insist(() -> store.revoke(keys));
    }

    @Override
    public Subscription onSignal(Consumer<Ticket> listener) {
        return store.onSignal(listener);
    }

    @Override
    public Roster join(RosterListener listener) {
        return new GuardedRoster(store.join(listener), breaker);
    }

    @Override
    public void close() {
        store.close();
    }

    /** Their callers have gone on without them, and other nodes would wait for loads that never come. */
    private void giveUpHeadStarts(List<Claim> claims, List<Claimed> replies) {
        Map<CacheKey, Ticket> unused = new HashMap<>();
        for (int i = 0; i < claims.size(); i++) {
            Claimed reply = replies.get(i);
            if (reply.ahead().isPresent()
                    && reply.ahead().equals(claims.get(i).headStart().map(HeadStart::holder))) {
                unused.put(claims.get(i).key(), reply.ticket().orElseThrow());
            }
        }
        if (!unused.isEmpty()) {
            store.abandon(unused);
        }
    }
}
