package io.cacheguard.domain.transaction;

import java.util.function.Consumer;

/** A transaction at the origin, used by one thread at a time. */
public interface Transaction {

    /** How a transaction ended. */
    enum End {
        COMMITTED,
        ROLLED_BACK,
        /** It may have committed. */
        UNKNOWN
    }

    /** Runs the action once the transaction has ended and before its commit returns; at once if it already has. */
    void whenEnded(Consumer<End> action);
}
