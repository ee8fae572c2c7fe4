package io.cacheguard.domain.event;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.admin.CacheAdmin;
import java.time.Duration;

/** Something that a guard did or met. Events name caches but never keys, which are users' data. */
public sealed interface CacheEvent {

    /** A cache has been defined on this node, and is among its {@linkplain CacheAdmin caches}. */
    record Defined(String cache) implements CacheEvent {}

    /** A key was answered. */
    record Answered(String cache, Source source, boolean absent) implements CacheEvent {}

    /** One call of the loader returned. */
    record Loaded(String cache, int keys, Duration took) implements CacheEvent {}

    /** One call of the loader threw. */
    record LoadFailed(String cache, int keys, Duration took, Throwable cause) implements CacheEvent {}

    /** One call of the loader was refused by the origin limit. */
    record Shed(String cache, int keys) implements CacheEvent {}

    /** A key filter has been built from the origin's keys, and is in use. */
    record FilterBuilt(String cache, long keys, Duration took) implements CacheEvent {}

    /** So many of the pinned keys have been warmed. */
    record Warmed(String cache, int keys, int total) implements CacheEvent {}

    /** A load ran past its limit, and no longer keeps others waiting. */
    record LoadOverdue(String cache) implements CacheEvent {}

    /** This node began to wait for a load on another. */
    record LockContended(String cache) implements CacheEvent {}

    /** A caller has waited for another's load, on this node or another. */
    record Waited(String cache, Duration took) implements CacheEvent {}

    /** The audit has compared a hit with the origin. A mismatch is an old value that no write was about to invalidate. */
    record Audited(String cache, boolean mismatch) implements CacheEvent {}

    /** A running load lost its lock, or could not get it after a head start, so another node may load the same key. */
    record LockLost(String cache) implements CacheEvent {}

    /** A loaded entry was stored. */
    record Filled(String cache) implements CacheEvent {}

    /** A loaded entry was not stored because its ticket was gone, as it is after a write. */
    record FillRefused(String cache) implements CacheEvent {}

    /** A loaded value was not stored because it would not have come back unchanged, or is too large. */
    record ValueRefused(String cache, Throwable reason) implements CacheEvent {}

    /** A node did not acknowledge an invalidation, so the writer waited for its lease to end. */
    record AcknowledgementMissed(String node) implements CacheEvent {}

    /** This node could not tell what it had missed, and dropped all its copies. */
    record CopiesDropped() implements CacheEvent {}

    /** Rows that their writers had left in the outbox were delivered. */
    record Relayed(int rows) implements CacheEvent {}

    /**
     * Keys were invalidated; all of them if {@code keys} is 0. If not {@code delivered}, the store was out of reach and
     * will be told later.
     */
    record Invalidated(String cache, int keys, boolean delivered, Duration took) implements CacheEvent {}

    /** A backend has stopped answering, and calls go on without it. */
    record OutageBegan(Backend backend, Throwable cause) implements CacheEvent {}

    /** A backend answers again. */
    record OutageEnded(Backend backend) implements CacheEvent {}

    /** What a guard depends on. */
    enum Backend {
        STORE,
        LOCK,
        OUTBOX
    }
}
