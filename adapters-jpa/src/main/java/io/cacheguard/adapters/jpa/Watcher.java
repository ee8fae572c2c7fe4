package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.CacheGuard;
import java.util.Collection;

/** One cache's subscription to the writes of one type of entity. */
final class Watcher<K> {

    private final EntityType entity;
    private final Class<K> idType;
    private final CacheGuard<K, ?> cache;
    private volatile boolean cancelled;

    Watcher(EntityType entity, Class<K> idType, CacheGuard<K, ?> cache) {
        this.entity = entity;
        this.idType = idType;
        this.cache = cache;
    }

    EntityType entity() {
        return entity;
    }

    void cancel() {
        cancelled = true;
    }

    void invalidate(WrittenIds written) {
        if (cancelled) {
            return;
        }
        if (written.isEverything()) {
            cache.clear();
        } else {
            cache.invalidateAll(keys(written.ids()));
        }
    }

    private Collection<K> keys(Collection<Object> ids) {
        return ids.stream().map(idType::cast).toList();
    }
}
