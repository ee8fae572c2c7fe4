package io.cacheguard.domain;

import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * A write that has begun, for callers that learn only afterwards what it changed. It keeps the key scope of its start.
 *
 * <p>No method blocks. Each stage ends when its counterpart in {@link CacheGuard} would have returned, and never fails. It
 * may end on an I/O thread, so its dependants must not block.
 */
public interface PendingWrite<K, V> {

    /** Invalidates the key, and caches its new value or absence unless another write of it may have overlapped this. */
    CompletionStage<?> put(K key, Optional<V> value);

    /**
     * Like {@link #put}, for a value that was loaded after a miss at this write's start. It counts as no write against other
     * loads, so callers that missed together do not cancel each other. If the key has meanwhile got another value, neither stays.
     */
    CompletionStage<?> fill(K key, Optional<V> value);

    CompletionStage<?> invalidateAll(Collection<? extends K> keys);

    CompletionStage<?> clear();
}
