package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Threads.elsewhere;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CachePut;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** Caches that hold locks and codes, which no database could give again, when a transaction uses them. */
class StoresTest {

    @AutoClose
    private static final Comparison STORES = Application.of(Codes.class).compared();

    static class Codes {
        @CachePut(cacheNames = "codes", key = "#user")
        public String issue(long user, String code) {
            return code;
        }
    }

    @Test
    void aLockThatIsReleasedInATransactionStaysWithItsNextHolder() {
        STORES.check(always(true, true, false), run -> {
            long id = run.row("any").id();
            run.first().transaction(Ending.COMMIT, () -> {
                run.see(() -> wins(run.first(), "locks", id));
                run.first().cache("locks").evict(id);
                run.see(() -> elsewhere(() -> wins(run.second(), "locks", id)));
            });
            run.see(() -> wins(run.first(), "locks", id));
        });
    }

    @Test
    void aCodeThatIsPutAfterATransactionsEvictionOutlivesItsCommit() {
        STORES.check(always("1234"), run -> {
            long user = run.row("any").id();
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().cache("codes").evict(user);
                elsewhere(() -> run.second().bean(Codes.class).issue(user, "1234"));
            });
            run.see(() -> run.second().cached("codes", user));
        });
    }

    @Test
    void aPutInAnInnerTransactionOutlivesTheOutersEarlierEviction() {
        STORES.check(always("1234"), run -> {
            long user = run.row("any").id();
            Node node = run.first();
            node.transaction(Ending.COMMIT, () -> {
                node.cache("codes").evict(user);
                node.transaction(Ending.COMMIT, () -> node.bean(Codes.class).issue(user, "1234"));
            });
            run.see(() -> run.second().cached("codes", user));
        });
    }

    @Test
    void aPutOutlivesTheRollbackOfALaterSavepoint() {
        STORES.check(always("1234"), run -> {
            long user = run.row("any").id();
            Node node = run.first();
            TransactionTemplate nested = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            node.transaction(Ending.COMMIT, () -> {
                node.bean(Codes.class).issue(user, "1234");
                nested.executeWithoutResult(TransactionStatus::setRollbackOnly);
            });
            run.see(() -> run.second().cached("codes", user));
        });
    }

    @Test
    void putIfAbsentFindsWhatItsTransactionHasLoaded() {
        STORES.check(always(false, "loaded"), run -> {
            Row row = run.row("loaded");
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().read(row);
                run.see(() -> wins(run.first(), "shops", row.id()));
            });
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    private static boolean wins(Node node, String cache, long id) {
        return node.cache(cache).putIfAbsent(id, "taken") == null;
    }
}
