package io.cacheguard.spring.cache;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One key of one cache that a call reads.
 *
 * @param id what the guard knows the key as
 * @param wanted whether the call wants a result cached
 */
record Slot(CacheView view, Object key, String prefix, Object id, Predicate<@Nullable Object> wanted) {

    /** Returns null if nothing can be cached under the key. */
    static @Nullable Slot of(CacheView view, Object key, Predicate<@Nullable Object> wanted) {
        String prefix = view.settings.prefix();
        Object id = view.identify(key, prefix);
        return id == null ? null : new Slot(view, key, prefix, id, wanted);
    }
}
