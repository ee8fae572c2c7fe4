package io.cacheguard.system.coherence;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;

import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

final class JdbcInvalidationTest extends InvalidationContract {

    JdbcInvalidationTest() {
        super(Application.Access.JDBC);
    }

    @Test
    void whatIsPutBeforeARollbackToASavepointIsNotCached() {
        long kept = cachedItem();
        long undone = cachedItem();
        TransactionTemplate nested = a.transaction();
        nested.setPropagationBehavior(PROPAGATION_NESTED);

        a.transaction().executeWithoutResult(outer -> {
            a.rename(kept, "new");
            nested.executeWithoutResult(inner -> {
                a.update(undone, "undone");
                a.names.put(undone, "undone");
                inner.setRollbackOnly();
            });
        });

        assertBothSettleOn(kept, "new");
        assertBothSettleOn(undone, "old");
    }

    /** No transaction manager has a part in this, so it runs only here. */
    @Test
    void aHundredThousandSingleInvalidationsLeaveThreadsAndMemoryBounded() {
        assertBurstIsBounded(100_000, 1, a.names::invalidateAll);
    }
}
