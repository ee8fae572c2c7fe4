package io.cacheguard.domain.store;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Holds values under keys and in bytes that the caller chooses, so that other programs can read, write and delete them. What the
 * guard needs to know of a key is kept beside it and found from the key alone, so all nodes that use a key work together,
 * whatever their namespaces.
 *
 * <p>Beside a key there may be a <em>ticket</em>, which a load claims before it reads the origin and needs in order to fill; the
 * times of the key's last writes; and its <em>holders</em>, the nodes that have a near copy. Every write revokes the ticket.
 *
 * <p>Times are readings of the ticker that the store and its node share. A duration of zero means none. A <em>writer</em> is any
 * number but 0 that stands for one call or transaction, whose own writes do not count as overlapping each other.
 *
 * <p>Each operation is atomic per key. No method blocks or throws: a fault fails the stage with a {@link BackendException}, and
 * the operation may or may not have taken effect. Stages may complete on an I/O thread. Nobody changes an array that was passed
 * or given.
 */
public interface SharedStore {

    /** How long writes and clears are remembered, and how long a ticket lasts after its last claim or renewal. */
    Duration MEMORY = Duration.ofMinutes(1);

    /** How long a pause keeps fills out if its writer never ends it. */
    Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** Hears what concerns this node. It must not block. */
    interface Listener {

        /**
         * A ticket that was claimed more than once has been spent, revoked or released. The signal may be lost or repeated.
         *
         * @param released whether its leader gave up, so that no value is on its way
         */
        void signalled(SharedKey key, Ticket ticket, boolean released);

        /** The key has been written. The node must drop its copy before this returns. */
        void written(SharedKey key);
    }

    /**
     * What a read found.
     *
     * @param copyFor how long from the start of the read this node is a holder, which is no longer than the value lasts
     */
    record Found(SharedValue value, Duration copyFor) {}

    /**
     * A request for a key's ticket.
     *
     * @param replacing whether the ticket is wanted even if the key has a value
     * @param lead for how long the caller becomes the ticket's leader if it has none; zero never to lead
     * @param keptFor the {@link Fill#keepFor} of this key's fills, if the caller wants an expired value
     */
    record Claim(SharedKey key, boolean replacing, Duration lead, Duration keptFor) {}

    /**
     * What a claim found.
     *
     * @param ticket null only if there is a value and the claim was not replacing, or if the store is out of memory
     * @param leads whether this claim made its caller the leader
     * @param ledFor how long ago the ticket's present leader began, if that is somebody else
     * @param expired the last fill's bytes and note, if the key has no value, and they have expired and are still kept
     * @param expiredFor how long ago they expired
     * @param sinceWrite how long ago the key was last written, if that is remembered
     */
    record Claimed(
            @Nullable SharedValue value,
            @Nullable Ticket ticket,
            boolean leads,
            @Nullable Duration ledFor,
            @Nullable SharedValue expired,
            Duration expiredFor,
            @Nullable Duration sinceWrite) {}

    /**
     * The result of a load.
     *
     * @param claimedAt when the ticket was asked for
     * @param dataFrom the time that the load's data is at least as new as, unless it was read after the claim
     * @param keepFor how long after its expiry a claim can still get it
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Fill(
            SharedKey key,
            Ticket ticket,
            long claimedAt,
            OptionalLong dataFrom,
            byte[] bytes,
            byte[] note,
            Duration ttl,
            Duration keepFor) {}

    /** How a fill ended. */
    enum Filled {
        STORED,
        /** The ticket is gone, or a write, a pause or a clear has overlapped the load. */
        REFUSED,
        /** The store is out of memory. */
        FULL
    }

    /** A change of one key. It revokes the ticket. An eviction or a put also removes what is kept past an expiry. */
    sealed interface Write {
        SharedKey key();
    }

    /** Which values a removal leaves. */
    enum Spare {
        NOTHING,
        /** What this writer has put or staged. */
        OWN,
        /** All but what a fill has stored. */
        UNLOADED
    }

    /** Removes the value, unless it is spared. */
    record Evict(SharedKey key, Spare spare) implements Write {}

    /** Removes the value if this writer has put or staged it. Otherwise nothing changes. */
    record Withdraw(SharedKey key) implements Write {}

    /** Stores a provisional value, in any case. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Stage(SharedKey key, byte[] bytes, byte[] note, Duration ttl) implements Write {}

    /**
     * Does a put that was staged. If the key has no value by now, as after another program's delete, it gets none. The staged bytes
     * keep the time to live that they have. A value that has been put since stays, as doubtful: either commit may be the later one.
     */
    record Confirm(Put put) implements Write {
        @Override
        public SharedKey key() {
            return put.key();
        }
    }

    /** Begins or ends this writer's pause of the key, during which no fill succeeds. It changes no value, and is not remembered. */
    record Pause(SharedKey key, boolean begins) implements Write {}

    /**
     * Stores a value, unless another writer has evicted the key or cleared it since {@code begun}; then it removes the value.
     * The value is doubtful if another writer has written or cleared the key since {@code dataFrom}, unless the key holds the same
     * bytes and those are not doubtful; and also if {@code dataFrom} is unknown or older than {@link #MEMORY}. A store that is out
     * of memory removes the value.
     *
     * @param begun empty if the value was not made by a call that took time, so that it is stored in any case and never doubtful
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Put(SharedKey key, byte[] bytes, byte[] note, Duration ttl, OptionalLong begun, OptionalLong dataFrom)
            implements Write {}

    /** Stores a value if the key has none. If it has one, nothing changes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record PutIfAbsent(SharedKey key, byte[] bytes, byte[] note, Duration ttl) implements Write {}

    /**
     * What a write found.
     *
     * @param existed whether the key had a value
     * @param present that value, for a {@link PutIfAbsent} only
     * @param copiesDropped ends when each holder has dropped its copy or has stopped being a holder; it never fails
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Written(boolean existed, byte @Nullable [] present, CompletionStage<?> copiesDropped) {}

    /** Fails unless the server lets this node do all that these operations need. It changes no value. */
    CompletionStage<Void> probe();

    /**
     * Reads a key.
     *
     * @param idleTtl if not zero, the value's new time to live
     * @param copyFor if not zero, makes this node a holder of the value for so long
     */
    CompletionStage<Optional<Found>> read(SharedKey key, Duration idleTtl, Duration copyFor);

    /** Reads the key and, as the claim asks, gives its ticket, making one if there is none, or a clear has ended or the value has changed since it was made. */
    CompletionStage<Claimed> claim(Claim claim);

    /** Keeps the ticket if it is still good, and if {@code lead} is not zero, its leader for so long from now. */
    CompletionStage<Void> renew(SharedKey key, Ticket ticket, Duration lead);

    /**
     * Stores the bytes and spends the ticket. It is refused unless the ticket is still the key's, the key holds what it held when the
     * ticket was made, no pause lasts, no clear has run since the ticket was made, and there was no write or clear since {@code
     * dataFrom}, which must not be older than {@link #MEMORY}. A ticket that is the key's is spent either way.
     */
    CompletionStage<Filled> fill(Fill fill);

    /**
     * If the fill would succeed and the key has no value, stores its bytes as provisional. The ticket stays good for as long as the key
     * holds them, so another program's delete cancels the fill that follows. That fill leaves their time to live as it is.
     */
    CompletionStage<Void> stage(Fill fill, long writer);

    /** Ends the lead of a ticket without a value. The ticket stays good for the others who have claimed it. */
    CompletionStage<Void> release(SharedKey key, Ticket ticket);

    /** Does the writes, those of one key in their order, and gives their results in the same order. */
    CompletionStage<List<Written>> write(List<Write> writes, long writer);

    /**
     * Begins or ends a clear. From its beginning until its end, and for {@link #LONGEST_PAUSE} at most, it counts as an eviction
     * at every moment of every key that begins with the pattern's {@linkplain SharedKey#literalPrefix literal prefix}, except that
     * it removes nothing.
     */
    CompletionStage<Void> fence(SharedKey pattern, long writer, boolean running);

    /**
     * Removes the value of each key that matches the pattern. It is called between the two calls of {@link #fence}.
     *
     * @param batch how many keys to look at in each step; 0 for all at once
     */
    CompletionStage<Written> sweep(SharedKey pattern, int batch, long writer, Spare spare);

    Subscription listen(Listener listener);
}
