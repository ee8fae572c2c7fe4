package io.cacheguard.spring;

import java.util.List;

/** Tells which of Spring's caches are guarded, and why the others are not. */
public interface CacheVerdicts {

    /** Returns a verdict for each cache that is known so far. */
    List<CacheVerdict> list();

    /** Tells whether Spring Boot reports the cache's hits and misses itself, so that the guard must not count them again. */
    default boolean hasSpringsMeters(String cache) {
        return false;
    }
}
