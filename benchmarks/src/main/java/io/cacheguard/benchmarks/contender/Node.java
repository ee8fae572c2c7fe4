package io.cacheguard.benchmarks.contender;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One application instance's cache, with connections of its own. Safe for use by any number of threads. */
public interface Node extends AutoCloseable {

    /** Returns the shop from the cache, or else from the origin. The caller makes the key, so that no hit pays for that. */
    Shop get(Object key) throws InterruptedException;

    /** Returns the shops in the order of their keys. */
    default List<Shop> getAll(List<Object> keys) throws InterruptedException {
        List<Shop> shops = new ArrayList<>();
        for (Object key : keys) {
            shops.add(get(key));
        }
        return shops;
    }

    /** Caches the shops by the quickest means. It is never timed. */
    default void preload(List<Object> keys) throws InterruptedException {
        getAll(keys);
    }

    /** Reads a shop that is cached, without blocking. */
    default CompletableFuture<Shop> getAsync(Object key) {
        throw unused("asynchronous reads");
    }

    /** Tells whether the shop is cached as near to this node as it can be. Asking may bring it nearer. */
    default boolean holds(Object key) {
        throw unused("the cost of an invalidation");
    }

    default void invalidate(Object key) {
        throw unused("writes");
    }

    /** Returns the name of the shop's entry in Redis. */
    default String redisKey(Object key) {
        throw unused("cold loads");
    }

    @Override
    default void close() {}

    private UnsupportedOperationException unused(String work) {
        return new UnsupportedOperationException(getClass().getSimpleName() + " is not set up for " + work);
    }
}
