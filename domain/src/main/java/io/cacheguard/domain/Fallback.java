package io.cacheguard.domain;

import java.util.Optional;

/** Stands in for a load that failed, was shed, or was waited for in vain. What it gives is never cached. */
@FunctionalInterface
public interface Fallback<K, V> {

    /** Returns a substitute, or throws, as it may by rethrowing the failure. */
    Optional<V> substitute(K key, CacheGuardException failure);
}
