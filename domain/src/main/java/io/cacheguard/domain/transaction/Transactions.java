package io.cacheguard.domain.transaction;

import java.util.Optional;

/** Finds the calling thread's transaction. */
@FunctionalInterface
public interface Transactions {

    /** For callers that use no transactions, or invalidate only after their commit. */
    Transactions NONE = Optional::empty;

    /** Returns the transaction that the calling thread is in; the same object for as long as it lasts. */
    Optional<Transaction> current();
}
