package io.cacheguard.benchmarks.contender;

/** One application instance's cache, with connections of its own. Safe for use by any number of threads. */
public interface Node extends AutoCloseable {

    /** Returns the shop from the cache, or else from the origin. The caller boxes the id, so that no hit pays for that. */
    Shop get(Long id) throws InterruptedException;

    @Override
    void close();
}
