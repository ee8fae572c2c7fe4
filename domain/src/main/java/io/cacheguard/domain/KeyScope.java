package io.cacheguard.domain;

import org.jspecify.annotations.Nullable;

/**
 * Tells whose keys the calling thread means, as by its tenant. Equal keys in different scopes have different entries, and
 * a load runs only on a thread that is in its key's scope. Clearing a cache clears all its scopes.
 */
@FunctionalInterface
public interface KeyScope {

    /** All callers mean the same keys. */
    KeyScope NONE = () -> "";

    /** Returns the calling thread's scope; the empty text or null is a scope too. Every call asks, so it must be quick. */
    @Nullable
    String current();
}
