package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Threads.elsewhere;

import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

/** Two transactions put one key, each while it holds the row's lock. So on Spring their puts arrive in the order of their commits. */
class CommitOrderTest {

    @AutoClose
    private final Comparison application = Application.of(SlowCommits.class).compared();

    /** Lets a scenario act when the database has committed and its client has not yet gone on. */
    @SuppressWarnings("serial") // Never serialized.
    static class SlowCommits extends JdbcTransactionManager {
        volatile Runnable meanwhile = () -> {};

        SlowCommits(DataSource dataSource) {
            super(dataSource);
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            super.doCommit(status);
            meanwhile.run();
        }
    }

    @Test
    void aCommittedPutDoesNotUndoAnotherNodesLaterOne() {
        application.check(always("later", "later", "later"), run -> {
            Row row = run.row("old");
            run.first().bean(SlowCommits.class).meanwhile = () -> elsewhere(() -> {
                run.second().transaction(Ending.COMMIT, () -> run.second().save(row, "later"));
                return null;
            });
            run.first().transaction(Ending.COMMIT, () -> run.first().save(row, "earlier"));
            run.see(() -> run.second().cached("shops", row.id()));
            run.seeRead(run.second(), row);
            run.seeRead(run.first(), row);
        });
    }
}
