package io.cacheguard.domain.admin;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * An operator's access to one cache. A key is given as text: either as a person would type it, such as {@code 42}, or
 * exactly as {@link #hottest} and {@link #inspect} show it. A method blocks for a few backend timeouts or a lease at most,
 * and throws a {@link io.cacheguard.domain.BackendException} if it needs the store and cannot reach it.
 */
public interface CacheAdmin {

    String name();

    /** Describes this node's part of the cache, without asking any backend. */
    CacheStatus status();

    /**
     * Returns this node's busiest keys of the last few seconds, the busiest first. Keys are sampled only while somebody
     * keeps asking, so the first call returns none.
     */
    List<HotKey> hottest(int limit);

    /** Returns the store's entries for the keys that the text may mean. It loads nothing. */
    List<Inspection> inspect(String key);

    void invalidate(String key);

    /**
     * Loads the key unless it is cached.
     *
     * @throws IllegalArgumentException if the text is no key of this cache, or the cache has no loader of its own
     * @throws io.cacheguard.domain.CacheGuardException if the load fails
     */
    void warm(String key);

    void clear();

    /**
     * Has every node build its key filter again, in the background.
     *
     * @throws IllegalArgumentException if the cache has none
     */
    void rebuildFilter();

    /** Changes the switches on every node, those that start later too, and returns them. */
    Switches change(UnaryOperator<Switches> change);
}
