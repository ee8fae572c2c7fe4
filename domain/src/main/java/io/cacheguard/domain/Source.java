package io.cacheguard.domain;

/** Where an {@link Answer} came from. */
public enum Source {
    /** This node had a copy. */
    NEAR,
    /** The store had it. */
    STORE,
    /** Another caller, on this node or another, was loading it. */
    SHARED_LOAD,
    /** This call ran the loader. */
    ORIGIN
}
