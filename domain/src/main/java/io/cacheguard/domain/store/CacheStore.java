package io.cacheguard.domain.store;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * Holds, for each key, opaque bytes and at most one {@link Ticket}. Either may be evicted at any time.
 *
 * <p>A load {@linkplain #claim claims} the ticket before it reads the origin, a write {@linkplain #revoke revokes} it,
 * and a {@linkplain #fill fill} succeeds only with the current one. So whatever was read before a write is never stored
 * after that write's revocation.
 *
 * <p>Each operation is atomic per key and gives its results in the order of its arguments. No method blocks or throws:
 * a fault fails the stage with a {@link BackendException}, and the operation may or may not have taken effect. Stages
 * may complete on an I/O thread, so their dependants must not block. Nobody changes an array that was passed or given.
 */
public interface CacheStore extends AutoCloseable {

    /** Gives each key's bytes, if it has any. */
    CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys);

    /** Reads each key and, as the claim asks, gives its ticket, making one if there is none. */
    CompletionStage<List<Claimed>> claim(List<Claim> claims);

    /** Stores the bytes and spends the ticket, if it is still the key's. Gives whether it was. Signals the ticket, unless it was spent after a single claim, so that nobody can be waiting for it. */
    CompletionStage<List<Boolean>> fill(List<Fill> fills);

    /** Spends each ticket that is still its key's, storing nothing. Signals them as a fill does. */
    CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets);

    /** Removes each key's bytes and ticket together. */
    CompletionStage<Void> revoke(List<CacheKey> keys);

    /**
     * Tells the listener, which must not block, of each ticket that any node signals from now on. A signal may be lost
     * or repeated.
     */
    Subscription onSignal(Consumer<Ticket> listener);

    /** Makes a new node known to the roster of this store. The node holds no lease until it renews. */
    Roster join(RosterListener listener);

    /** Returns the part of this store that other programs share, if it has one. It ends with this store. */
    default Optional<SharedStore> shared() {
        return Optional.empty();
    }

    /** Stops all threads and connections. Closing twice is harmless. */
    @Override
    void close();
}
