package io.cacheguard.domain.transaction;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** A transaction at the origin, used by one thread at a time. */
public interface Transaction {

    /** How a transaction ended. */
    enum End {
        COMMITTED,
        /** It committed, after a part of it was rolled back to a savepoint. */
        PARTLY_COMMITTED,
        ROLLED_BACK,
        /** It may have committed. */
        UNKNOWN
    }

    /** Tells whether it can see nothing uncommitted, because it writes nothing. */
    boolean readOnly();

    /** Tells whether it is over, and the thread is only running its last callbacks. */
    boolean ended();

    /**
     * Calls the action when the transaction, which has not ended yet, ends. The commit then waits for the action's stage
     * before it returns, even if interrupted. That stage ends within a few leases, and never fails.
     */
    void whenEnded(Function<End, CompletionStage<?>> action);
}
