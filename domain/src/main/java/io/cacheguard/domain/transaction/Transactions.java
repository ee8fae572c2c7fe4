package io.cacheguard.domain.transaction;

import java.util.Optional;

/** Tells what the calling thread is in the middle of. */
@FunctionalInterface
public interface Transactions {

    /** For callers that neither read nor invalidate inside a transaction. */
    Transactions NONE = Optional::empty;

    /**
     * Returns the transaction that the calling thread is in: the same object until it has ended. Every read asks, so this
     * must be quick outside a transaction.
     */
    Optional<Transaction> current();

    /** Tells how old the data may be that a loader on the calling thread gets. */
    default Snapshot snapshot() {
        return current().isPresent() ? Snapshot.UNKNOWN : Snapshot.NONE;
    }
}
