package io.cacheguard.spring.cache;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;

/** One annotation of a method, bound to the arguments of one call. Spring evaluates its expressions. */
interface Operation {

    CacheOperation annotation();

    /** Returns the caches that it names, or null unless all are guarded. */
    @Nullable
    List<CacheView> views();

    /** Tells whether it names the same caches for the calling thread, which a resolver or manager may tell by its tenant. */
    boolean resolvesAlikeHere();

    /** Tells whether it names the same caches for a thread that has no tenant. */
    boolean resolvesAlikeAnywhere();

    /** Tells whether its condition holds. */
    boolean applies(@Nullable Object result);

    /** Tells whether its condition holds, or cannot be decided without the result. */
    boolean mayApply();

    /** Tells whether its {@code unless} lets the result be cached. */
    boolean wants(@Nullable Object result);

    Object key(@Nullable Object result);
}
