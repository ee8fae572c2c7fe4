package io.cacheguard.bootstrap.drill;

import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The configured store as a drill sees it. Entries, tickets and signals go through, and closing removes what was stored.
 *
 * <p>The roster is the drill's own, which it can be since all its nodes are in this process. So no writer of the service
 * ever waits for them, and they leave no marks or announcements behind.
 */
final class ScratchStore implements CacheStore {
    private final CacheStore store;
    private final LocalStore roster = new LocalStore();

    /** Nothing is stored without a claim. */
    private final Set<CacheKey> claimed = ConcurrentHashMap.newKeySet();

    ScratchStore(CacheStore store) {
        this.store = store;
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys) {
        return store.read(keys);
    }

    @Override
    public CompletionStage<List<Claimed>> claim(List<Claim> claims) {
        claims.forEach(claim -> claimed.add(claim.key()));
        return store.claim(claims);
    }

    @Override
    public CompletionStage<List<Boolean>> fill(List<Fill> fills) {
        return store.fill(fills);
    }

    @Override
    public CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets) {
        return store.abandon(tickets);
    }

    @Override
    public CompletionStage<Void> revoke(List<CacheKey> keys) {
        return store.revoke(keys);
    }

    @Override
    public Subscription onSignal(Consumer<Ticket> listener) {
        return store.onSignal(listener);
    }

    @Override
    public Roster join(RosterListener listener) {
        return roster.join(listener);
    }

    /** A fill that is still on its way finds its ticket revoked. */
    @Override
    public void close() {
        roster.close();
        if (!claimed.isEmpty()) {
            Patience.await(store.revoke(List.copyOf(claimed)));
        }
    }
}
