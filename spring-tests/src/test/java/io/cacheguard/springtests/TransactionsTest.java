package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.elsewhere;

import org.junit.jupiter.api.Test;

class TransactionsTest {

    @Test
    void anAccountThatIsLockedInItsOwnTransactionStaysLockedWhenTheLoginRollsBack() {
        ORDINARY.check(always("open", "locked", "locked"), run -> {
            Row account = run.row("open");
            Node node = run.first();
            run.seeRead(run.second(), account);
            node.transaction(
                    Ending.ROLLBACK,
                    () -> node.shops()
                            .update(
                                    account.id(),
                                    () -> node.transaction(Ending.COMMIT, () -> account.write("locked"))));
            run.seeRead(run.second(), account);
            run.seeRead(run.first(), account);
        });
    }

    @Test
    void anEvictionInATransactionHappensAtOnce() {
        ORDINARY.check(always("miss", "new"), run -> {
            Row row = run.row("old");
            run.second().read(row);
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().update(row, "new");
                run.see(() -> elsewhere(() -> run.second().cached("shops", row.id())));
                run.seeRead(run.first(), row);
            });
        });
    }

    @Test
    void whatIsReadBetweenAnEvictionAndItsCommitDoesNotStay() {
        ORDINARY.check(onSpring("old", "old").but(Difference.REPEATED_EVICTION, "old", "new"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().update(row, "new");
                run.see(() -> elsewhere(() -> run.second().read(row)));
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void whatIsReadBetweenAnEarlyEvictionAndTheWriteDoesNotStay() {
        ORDINARY.check(onSpring("old", "old").but(Difference.REPEATED_EVICTION, "old", "new"), run -> {
            Row row = run.row("old");
            run.first().shops().evictThenUpdate(row.id(), () -> {
                run.see(() -> elsewhere(() -> run.second().read(row)));
                row.write("new");
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aRepeatedEvictionSparesTheTransactionsOwnLaterPut() {
        ORDINARY.check(always("put"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().update(row, "new");
                run.first().save(row, "put");
            });
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void aRepeatedEvictionSparesTheMethodsOwnPut() {
        ORDINARY.check(always("put"), run -> {
            Row row = run.row("old");
            run.first()
                    .shops()
                    .evictThenUpdate(row.id(), () -> run.first().cache("shops").put(row.id(), row.write("put")));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void aPutReachesOthersWithItsCommit() {
        ORDINARY.check(
                onSpring("new", "new", "new").butOnBothNodes(Difference.TRANSACTIONAL_PUT, "old", "new", "new"),
                run -> {
                    Row row = run.row("old");
                    run.first().transaction(Ending.COMMIT, () -> {
                        run.first().save(row, "new");
                        run.see(() -> elsewhere(() -> run.second().read(row)));
                        run.seeRead(run.first(), row);
                    });
                    run.see(() -> run.second().cached("shops", row.id()));
                });
    }

    @Test
    void aPutThatIsRolledBackIsNotServed() {
        ORDINARY.check(onSpring("undone").but(Difference.TRANSACTIONAL_PUT, "old"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.ROLLBACK, () -> run.first().save(row, "undone"));
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void whatATransactionLoadsAndRollsBackIsNotServed() {
        ORDINARY.check(onSpring("undone", "undone").but(Difference.TRANSACTIONAL_PUT, "undone", "old"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.ROLLBACK, () -> {
                row.write("undone");
                run.seeRead(run.first(), row);
            });
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void whatATransactionLoadsIsCachedOnceItCommits() {
        ORDINARY.check(always("value"), run -> {
            Row row = run.row("value");
            run.first().transaction(Ending.COMMIT, () -> run.first().read(row));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void aPutInACacheThatNothingLoadsIsAtOnceAndOutlivesARollback() {
        ORDINARY.check(always("3 failed logins", "3 failed logins"), run -> {
            long id = run.row("any").id();
            run.first().transaction(Ending.ROLLBACK, () -> {
                run.first().cache("attempts").put(id, "3 failed logins");
                run.see(() -> elsewhere(() -> run.second().cached("attempts", id)));
            });
            run.see(() -> run.second().cached("attempts", id));
        });
    }
}
