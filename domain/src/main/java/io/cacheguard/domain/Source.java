package io.cacheguard.domain;

/** Where an {@link Answer} came from. */
public enum Source {
    /** This node had a copy. */
    NEAR,
    /** The key filter knows that the origin has no such key. */
    FILTER,
    /** The store had it. */
    STORE,
    /** Another caller, on this node or another, was loading it. */
    SHARED_LOAD,
    /** This call ran the loader. */
    ORIGIN,
    /** An expired or unconfirmed entry, which the cache's {@link StalePolicy} allows. */
    STALE,
    /** The cache's {@link Fallback} stood in for the origin. */
    FALLBACK
}
