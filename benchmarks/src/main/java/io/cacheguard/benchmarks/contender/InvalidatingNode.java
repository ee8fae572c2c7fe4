package io.cacheguard.benchmarks.contender;

/** A node that can be told of a write. */
public interface InvalidatingNode extends Node {

    /** Tells whether the shop is cached as near to this node as it can be. Asking may bring it nearer. */
    boolean holds(Long id);

    /** Returns once no node gives the shop's earlier value. */
    void invalidate(Long id);
}
