package io.cacheguard.spring.cache;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** Spring's own cache, whose writes also invalidate the guard's entries, which newer instances may already be serving. */
record PreparingCache(Cache springs, GuardedCache guarded) implements Cache {

    @Override
    public String getName() {
        return springs.getName();
    }

    @Override
    public Object getNativeCache() {
        return springs.getNativeCache();
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return springs.get(key);
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return springs.get(key, type);
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        return springs.get(key, loader);
    }

    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        return springs.retrieve(key);
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return springs.retrieve(key, loader);
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        return springs.putIfAbsent(key, value);
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        guarded.evict(key);
        springs.put(key, value);
    }

    @Override
    public void evict(Object key) {
        guarded.evict(key);
        springs.evict(key);
    }

    @Override
    public boolean evictIfPresent(Object key) {
        guarded.evictIfPresent(key);
        return springs.evictIfPresent(key);
    }

    @Override
    public void clear() {
        guarded.clear();
        springs.clear();
    }

    @Override
    public boolean invalidate() {
        guarded.invalidate();
        return springs.invalidate();
    }
}
