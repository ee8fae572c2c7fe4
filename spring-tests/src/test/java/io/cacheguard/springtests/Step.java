package io.cacheguard.springtests;

import java.util.List;

/** One step of a random sequence. Nodes and keys are given by their numbers. */
sealed interface Step {

    enum Action {
        READ,
        FAILING_READ,
        GET,
        GET_WITH_LOADER,
        PUT_IF_ABSENT,
        SAVE,
        FAILING_SAVE,
        PUT,
        UPDATE,
        FAILING_UPDATE,
        EVICT_THEN_UPDATE,
        EVICT_THEN_FAIL,
        EVICT,
        EVICT_BY_TEXT,
        EVICT_IF_PRESENT,
        RAW_DELETE,
        UPDATE_ALL,
        CLEAR,
        INVALIDATE;

        boolean clears() {
            return this == UPDATE_ALL || this == CLEAR || this == INVALIDATE;
        }
    }

    /**
     * A call that keeps the cache right: whatever changes a row also puts or evicts its key.
     *
     * @param value what the row becomes, if the action writes it
     * @param comparesLoads whether it is compared if the method ran, besides what it gave
     */
    record Call(int node, Action action, int key, String value, boolean comparesLoads) implements Step {}

    /** A new transaction. Inside another, it is {@code REQUIRES_NEW}. */
    record Transaction(int node, Ending ending, List<Step> steps) implements Step {}

    /**
     * Follows a transaction after which {@link Difference#REPEATED_EVICTION} or {@link Difference#TRANSACTIONAL_PUT} may leave
     * another entry than Spring does. If the transaction's node has the starter, a read must give what the database has. Then the
     * entry is evicted, so that all set-ups go on alike.
     */
    record Settle(int node, int key) implements Step {}
}
