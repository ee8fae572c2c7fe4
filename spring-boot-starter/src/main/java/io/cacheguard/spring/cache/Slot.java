package io.cacheguard.spring.cache;

import org.jspecify.annotations.Nullable;

/**
 * One key of one cache that a call reads.
 *
 * @param id what the guard knows the key as
 * @param operation the annotation that asks for it, unless the cache is used directly
 */
record Slot(
        CacheView view,
        Object key,
        String prefix,
        Object id,
        @Nullable Operation operation) {
    /** Returns null if nothing can be cached under the key. */
    static @Nullable Slot of(CacheView view, Object key, @Nullable Operation operation) {
        String prefix = view.settings.prefix();
        Object id = view.identify(key, prefix);
        return id == null ? null : new Slot(view, key, prefix, id, operation);
    }

    boolean wants(@Nullable Object result) {
        return view.takes(result) && (operation == null || operation.wants(result));
    }

    /** Tells whether the calling thread has the tenant, if any, by which the prefix and the cache were chosen. */
    boolean isThisThreads() {
        try {
            return prefix.equals(view.settings.prefix()) && (operation == null || operation.resolvesAlikeHere());
        } catch (RuntimeException needsATenant) {
            return false;
        }
    }

    /** Tells whether an asynchronous load, which begins on another thread, would have that tenant too. */
    boolean loadsInBackground() {
        if (view.loadsKeepContext
                || (view.settings.anyThreadHas(prefix) && (operation == null || operation.resolvesAlikeAnywhere()))) {
            return true;
        }
        view.warnOnce(
                "depends on its caller's thread, so asynchronous calls are not cached",
                "add a TaskDecorator bean that carries the tenant");
        return false;
    }
}
