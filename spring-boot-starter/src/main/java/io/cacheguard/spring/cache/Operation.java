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

    /** Tells whether its condition holds. */
    boolean applies(@Nullable Object result);

    /** Tells whether its {@code unless} lets the result be cached. */
    boolean wants(@Nullable Object result);

    Object key(@Nullable Object result);
}
