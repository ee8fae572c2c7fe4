package io.cacheguard.spring;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transaction.End;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;

/** What the guard is told about JDBC transactions. */
final class SpringTransactionsTest extends WatchedTransactions {

    private final DataSource database = new DriverManagerDataSource("jdbc:h2:mem:");
    private final PlatformTransactionManager manager = watched(new JdbcTransactionManager(database));
    private final PlatformTransactionManager otherManager =
            watched(new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
    private final List<End> ends = new ArrayList<>();

    @Test
    void outsideATransactionThereIsNoneAndNoSnapshot() {
        writing(manager)
                .executeWithoutResult(
                        status -> assertThat(transactions.current()).isPresent());

        assertThat(transactions.current()).isEmpty();
        assertThat(transactions.snapshot()).isEqualTo(Snapshot.NONE);
    }

    @Test
    void aTransactionIsOneObjectThroughJoinsAndSuspensions() {
        writing(manager).executeWithoutResult(outer -> {
            Transaction first = current();
            writing(manager)
                    .executeWithoutResult(joined -> assertThat(current()).isSameAs(first));
            with(manager, PROPAGATION_NESTED)
                    .executeWithoutResult(nested -> assertThat(current()).isSameAs(first));
            with(manager, PROPAGATION_REQUIRES_NEW)
                    .executeWithoutResult(inner -> assertThat(current()).isNotSameAs(first));
            with(manager, PROPAGATION_NOT_SUPPORTED)
                    .executeWithoutResult(
                            none -> assertThat(transactions.current()).isEmpty());
            assertThat(current()).isSameAs(first);
        });
    }

    @Test
    void aTransactionsAgeCountsFromBeforeItBegan() {
        DataSource slow = new DelegatingDataSource(database) {
            @Override
            public Connection getConnection() throws SQLException {
                pass(2);
                return super.getConnection();
            }
        };
        reading(watched(new JdbcTransactionManager(slow))).executeWithoutResult(status -> {
            pass(3);
            assertThat(transactions.snapshot()).isEqualTo(new Snapshot(Optional.of(ofSeconds(5)), true));
        });
    }

    @Test
    void aNewInnerTransactionHasItsOwnAgeAndASavepointHasNot() {
        writing(manager).executeWithoutResult(outer -> {
            pass(5);
            with(manager, PROPAGATION_REQUIRES_NEW).executeWithoutResult(inner -> assertAge(0));
            with(manager, PROPAGATION_NESTED).executeWithoutResult(nested -> assertAge(5));
            assertAge(5);
        });
    }

    @Test
    void aTransactionThatNobodySawBeginHasNoAgeButStillTellsItsEnd() {
        writing(new JdbcTransactionManager(database)).executeWithoutResult(status -> {
            assertAgeUnknown();
            noteEnd();
        });

        assertThat(ends).containsExactly(End.COMMITTED);
    }

    @Test
    void readingUncommittedRowsIsNeitherReadOnlyNorOfAnyAge() {
        var dirty = reading(manager);
        dirty.setIsolationLevel(ISOLATION_READ_UNCOMMITTED);
        dirty.executeWithoutResult(status -> {
            assertThat(current().readOnly()).isFalse();
            assertAgeUnknown();
        });
    }

    @Test
    void onlyATransactionThatWasBegunAsReadOnlyIsSo() {
        reading(manager)
                .executeWithoutResult(status -> assertThat(current().readOnly()).isTrue());
        writing(manager).executeWithoutResult(outer -> {
            assertThat(current().readOnly()).isFalse();
            reading(manager)
                    .executeWithoutResult(
                            joined -> assertThat(current().readOnly()).isFalse());
            var anew = with(manager, PROPAGATION_REQUIRES_NEW);
            anew.setReadOnly(true);
            anew.executeWithoutResult(inner -> assertThat(current().readOnly()).isTrue());
        });
    }

    @Test
    void aWritingTransactionOfAnotherManagerStaysInSight() {
        writing(manager).executeWithoutResult(outer -> {
            reading(otherManager).executeWithoutResult(inner -> {
                assertThat(current().readOnly()).isFalse();
                assertAgeUnknown();
                with(otherManager, PROPAGATION_NOT_SUPPORTED).executeWithoutResult(none -> assertAgeUnknown());
            });
            assertAge(0);
        });
    }

    @Test
    void aReadingTransactionOfAnotherManagerLendsItsAge() {
        reading(manager).executeWithoutResult(outer -> {
            pass(5);
            reading(otherManager).executeWithoutResult(inner -> {
                assertThat(current().readOnly()).isTrue();
                assertAge(5);
            });
        });
    }

    @Test
    void aSuspendedTransactionHoldsItsConnectionButLendsNoAge() {
        writing(manager).executeWithoutResult(outer -> {
            pass(5);
            with(manager, PROPAGATION_NOT_SUPPORTED)
                    .executeWithoutResult(none -> assertThat(transactions.snapshot())
                            .isEqualTo(new Snapshot(Optional.of(ofSeconds(0)), true)));
        });
    }

    @Test
    void supportsHoldsAConnectionFromItsFirstQueryOn() {
        with(manager, PROPAGATION_SUPPORTS).executeWithoutResult(status -> {
            assertThat(transactions.snapshot()).isEqualTo(Snapshot.NONE);
            new JdbcTemplate(database).execute("select 1");
            pass(5);
            assertThat(transactions.snapshot()).isEqualTo(new Snapshot(Optional.of(ofSeconds(0)), true));
        });
    }

    @Test
    void aKeptConnectionWithoutAutoCommitMayHaveASnapshot() {
        DataSource manual = new DriverManagerDataSource("jdbc:h2:mem:;AUTOCOMMIT=OFF");
        with(watched(new JdbcTransactionManager(manual)), PROPAGATION_SUPPORTS).executeWithoutResult(status -> {
            new JdbcTemplate(manual).execute("select 1");
            assertAgeUnknown();
        });
    }

    @Test
    void eachEndIsToldOnce() {
        writing(manager).executeWithoutResult(status -> noteEnd());
        writing(manager).executeWithoutResult(status -> {
            noteEnd();
            status.setRollbackOnly();
        });
        writing(manager).executeWithoutResult(status -> {
            noteEnd();
            with(manager, PROPAGATION_NESTED).executeWithoutResult(released -> {});
        });
        writing(manager).executeWithoutResult(status -> {
            noteEnd();
            with(manager, PROPAGATION_NESTED).executeWithoutResult(TransactionStatus::setRollbackOnly);
        });

        assertThat(ends).containsExactly(End.COMMITTED, End.ROLLED_BACK, End.COMMITTED, End.PARTLY_COMMITTED);
    }

    @Test
    void aCommitWhoseReplyWasLostMayHaveHappened() {
        PlatformTransactionManager cutOff = watched(new JdbcTransactionManager(database) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                super.doCommit(status);
                throw new DataAccessResourceFailureException("Connection reset");
            }
        });

        assertThatThrownBy(() -> writing(cutOff).executeWithoutResult(status -> noteEnd()))
                .hasMessage("Connection reset");
        assertThat(ends).containsExactly(End.UNKNOWN);
    }

    @Test
    void aTransactionThatIsFirstAskedForInsideItsCommitHasNotEnded() {
        PlatformTransactionManager flushing = new JdbcTransactionManager(database) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                noteEnd();
                super.doCommit(status);
            }
        };

        writing(flushing).executeWithoutResult(status -> {});

        assertThat(ends).containsExactly(End.COMMITTED);
    }

    @Test
    void theApplicationsCallbacksFindTheTransactionEnded() {
        List<Boolean> ended = new ArrayList<>();
        List<Snapshot> snapshots = new ArrayList<>();

        writing(manager)
                .executeWithoutResult(status -> registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public int getOrder() {
                        return HIGHEST_PRECEDENCE;
                    }

                    @Override
                    public void beforeCompletion() {
                        ended.add(current().ended());
                    }

                    @Override
                    public void afterCommit() {
                        ended.add(current().ended());
                        snapshots.add(transactions.snapshot());
                    }

                    @Override
                    public void afterCompletion(int status) {
                        ended.add(current().ended());
                        snapshots.add(transactions.snapshot());
                    }
                }));

        assertThat(ended).containsExactly(false, true, true);
        assertThat(snapshots).containsExactly(Snapshot.UNKNOWN, Snapshot.UNKNOWN);
    }

    @Test
    void aCommitWaitsForItsActionEvenIfInterrupted() throws Exception {
        CompletableFuture<Void> delivered = new CompletableFuture<>();
        CompletableFuture<Boolean> returnedInterrupted = new CompletableFuture<>();
        Thread writer = new Thread(() -> {
            writing(manager)
                    .executeWithoutResult(status -> current().whenEnded(end -> {
                        Thread.currentThread().interrupt();
                        return delivered;
                    }));
            returnedInterrupted.complete(Thread.interrupted());
        });
        writer.start();

        await().until(() -> delivered.getNumberOfDependents() > 0 && writer.getState() == Thread.State.WAITING);
        assertThat(returnedInterrupted).isNotDone();
        delivered.complete(null);

        assertThat(returnedInterrupted.get(10, SECONDS)).isTrue();
    }

    private void noteEnd() {
        current().whenEnded(end -> completedFuture(ends.add(end)));
    }
}
