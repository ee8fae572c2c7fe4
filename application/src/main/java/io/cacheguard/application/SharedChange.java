package io.cacheguard.application;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A write to a {@link SharedCache}, for {@link SharedCaller#write}. */
public sealed interface SharedChange {

    /**
     * A key, or for a clear a pattern.
     *
     * @param prefix what all keys of its cache begin with, or empty if that is unknown. Too many pending changes give way to a
     *     clear of their prefix.
     * @param loaded whether the cache is known to be loaded from an origin. If not, it may be its application's store: no put in it is
     *     provisional, and a repeated removal takes only what some other application has loaded.
     */
    record Target(SharedCache cache, SharedKey key, String prefix, boolean loaded) {
        Target with(SharedKey other) {
            return new Target(cache, other, prefix, loaded);
        }
    }

    Target target();

    /** Returns the removal to do once more when the origin has been written. It spares what the same caller has put since. */
    default SharedChange again() {
        return new Evict(target(), true);
    }

    /** Removes a key. */
    record Evict(Target target, boolean repeated) implements SharedChange {}

    /**
     * Removes the keys that match a pattern.
     *
     * @param batch how many keys to look at in each step; 0 for all at once
     */
    record Clear(Target target, int batch, boolean repeated) implements SharedChange {
        @Override
        public SharedChange again() {
            return new Clear(target, batch, true);
        }
    }

    /**
     * Stores a value.
     *
     * @param ttl zero for none; the cache's settings may replace it
     * @param times when the value began to be made, if that took time
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Put(Target target, byte[] bytes, Duration ttl, SharedCaller.@Nullable Begun times) implements SharedChange {}

    /** One of the steps into which a transaction turns its puts and loads. */
    record Step(Target target, SharedStore.Write write) implements SharedChange {}
}
