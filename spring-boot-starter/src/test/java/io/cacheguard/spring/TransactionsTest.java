package io.cacheguard.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

/** Invalidation inside Spring's transactions, on a real database. */
final class TransactionsTest {

    private static final int CACHED = 1;
    private static final int ALSO_CACHED = 2;
    private static final int COLD = 3;

    @Test
    void anInvalidationTakesEffectWithTheCommit() {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                shop.write(CACHED, "new");
                assertThat(shop.othersSee(CACHED)).isEqualTo("old");
            });

            assertThat(shop.othersSee(CACHED)).isEqualTo("new");
        });
    }

    @Test
    void whatOthersLoadBetweenTheWriteAndItsCommitIsGoneAfterIt() {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                shop.write(COLD, "new");
                assertThat(shop.othersSee(COLD)).isEqualTo("old");
            });

            assertThat(shop.othersSee(COLD)).isEqualTo("new");
        });
    }

    @Test
    void theApplicationsAfterCommitCallbacksFindTheCacheUpToDate() {
        run(shop -> {
            List<String> seen = new ArrayList<>();

            shop.transaction.executeWithoutResult(status -> {
                afterCommit(() -> seen.add(shop.othersSee(CACHED)));
                shop.write(CACHED, "new");
                afterCommit(() -> seen.add(shop.read(CACHED)));
            });

            assertThat(seen).containsExactly("new", "new");
        });
    }

    @Test
    void aCallbackThatThrowsDoesNotCostTheInvalidation() {
        run(shop -> {
            assertThatThrownBy(() -> shop.transaction.executeWithoutResult(status -> {
                        afterCommit(() -> {
                            throw new IllegalStateException("The broker is down");
                        });
                        shop.write(CACHED, "new");
                    }))
                    .hasMessage("The broker is down");

            assertThat(shop.othersSee(CACHED)).isEqualTo("new");
        });
    }

    @Test
    void aRollbackDropsTheInvalidation() {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                shop.write(CACHED, "new");
                status.setRollbackOnly();
            });

            assertThat(shop.names.answer(CACHED).source()).isNotEqualTo(Source.ORIGIN);
            assertThat(shop.read(CACHED)).isEqualTo("old");
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {CACHED, COLD})
    void aTransactionReadsItsOwnWriteAndNobodyElseEverDoes(int id) {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                shop.write(id, "uncommitted");
                assertThat(shop.read(id)).isEqualTo("uncommitted");
                assertThat(shop.names.getAll(List.of(id, ALSO_CACHED)))
                        .isEqualTo(Map.of(id, "uncommitted", ALSO_CACHED, "old"));
                assertThat(shop.othersSee(id)).isEqualTo("old");
                status.setRollbackOnly();
            });

            assertThat(shop.read(id)).isEqualTo("old");
        });
    }

    @Test
    void anUncommittedRowIsNotSharedEvenIfItIsReadBeforeItsInvalidation() {
        run(shop -> {
            List<String> seenDuringTheLoad = new ArrayList<>();

            shop.transaction.executeWithoutResult(status -> {
                shop.update(COLD, "uncommitted");
                Optional<String> own = shop.names.get(COLD, id -> {
                    seenDuringTheLoad.add(shop.othersSee(id));
                    return shop.select(id);
                });
                assertThat(own).contains("uncommitted");
                assertThat(shop.othersSee(COLD)).isEqualTo("old");
                status.setRollbackOnly();
            });

            assertThat(seenDuringTheLoad).containsExactly("old");
            assertThat(shop.read(COLD)).isEqualTo("old");
        });
    }

    @Test
    void aRowThatARolledBackTransactionLoadedIsNotCached() {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                shop.update(COLD, "uncommitted");
                assertThat(shop.read(COLD)).isEqualTo("uncommitted");
                status.setRollbackOnly();
            });

            assertThat(shop.othersSee(COLD)).isEqualTo("old");
        });
    }

    @ParameterizedTest(name = "the transaction used the cache before: {0}")
    @ValueSource(booleans = {false, true})
    void anInvalidationFromAnAfterCommitCallbackTakesEffect(boolean usedBefore) {
        assertInvalidatesFrom(TransactionsTest::afterCommit, usedBefore);
    }

    @ParameterizedTest(name = "the transaction used the cache before: {0}")
    @ValueSource(booleans = {false, true})
    void anInvalidationFromAnAfterCompletionCallbackTakesEffect(boolean usedBefore) {
        assertInvalidatesFrom(TransactionsTest::afterCompletion, usedBefore);
    }

    @Test
    void aNewInnerTransactionsInvalidationTakesEffectWithItsOwnCommit() {
        run(shop -> {
            shop.transaction.executeWithoutResult(outer -> {
                shop.write(CACHED, "outer");
                shop.newTransaction.executeWithoutResult(inner -> {
                    shop.write(ALSO_CACHED, "inner");
                    assertThat(shop.read(CACHED)).isEqualTo("old");
                });
                assertThat(shop.othersSee(ALSO_CACHED)).isEqualTo("inner");
                assertThat(shop.read(CACHED)).isEqualTo("outer");
                outer.setRollbackOnly();
            });

            assertThat(shop.othersSee(CACHED)).isEqualTo("old");
            assertThat(shop.othersSee(ALSO_CACHED)).isEqualTo("inner");
        });
    }

    @Test
    void aNewInnerTransactionsRollbackLeavesTheOuterOnesInvalidation() {
        run(shop -> {
            shop.transaction.executeWithoutResult(outer -> {
                shop.write(CACHED, "outer");
                shop.newTransaction.executeWithoutResult(inner -> {
                    shop.write(ALSO_CACHED, "inner");
                    inner.setRollbackOnly();
                });
            });

            assertThat(shop.othersSee(CACHED)).isEqualTo("outer");
            assertThat(shop.names.answer(ALSO_CACHED).source()).isNotEqualTo(Source.ORIGIN);
        });
    }

    @Test
    void aNewTransactionInsideACallbackHoldsBackItsOwnInvalidation() {
        run(shop -> {
            List<String> seenBeforeItsCommit = new ArrayList<>();
            Consumer<Integer> writeAnew = id -> shop.newTransaction.executeWithoutResult(inner -> {
                shop.write(id, "new");
                seenBeforeItsCommit.add(shop.othersSee(id));
            });

            shop.transaction.executeWithoutResult(outer -> {
                shop.write(COLD, "new");
                afterCommit(() -> writeAnew.accept(CACHED));
                afterCompletion(() -> writeAnew.accept(ALSO_CACHED));
            });

            assertThat(seenBeforeItsCommit).containsExactly("old", "old");
            assertThat(shop.othersSee(CACHED)).isEqualTo("new");
            assertThat(shop.othersSee(ALSO_CACHED)).isEqualTo("new");
        });
    }

    private static void assertInvalidatesFrom(Consumer<Runnable> callback, boolean usedBefore) {
        run(shop -> {
            shop.transaction.executeWithoutResult(status -> {
                if (usedBefore) {
                    shop.write(ALSO_CACHED, "new");
                }
                shop.update(CACHED, "new");
                callback.accept(() -> shop.names.invalidate(CACHED));
            });

            assertThat(shop.othersSee(CACHED)).isEqualTo("new");
        });
    }

    private static void afterCommit(Runnable action) {
        registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }

    private static void afterCompletion(Runnable action) {
        registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                action.run();
            }
        });
    }

    private static void run(Consumer<Shop> test) {
        Applications.LOCAL
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class))
                .run(context -> test.accept(new Shop(context)));
    }

    /** An application with three rows named "old", two of them cached. */
    private static final class Shop {

        final TransactionTemplate transaction;
        final TransactionTemplate newTransaction;
        final CacheGuard<Integer, String> names;
        private final JdbcTemplate database;

        Shop(ApplicationContext context) {
            PlatformTransactionManager manager = context.getBean(PlatformTransactionManager.class);
            transaction = new TransactionTemplate(manager);
            newTransaction = new TransactionTemplate(manager);
            newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
            database = new JdbcTemplate(context.getBean(DataSource.class));
            database.execute("create table item (id int primary key, name varchar(20))");
            database.update("insert into item values (?, 'old'), (?, 'old'), (?, 'old')", CACHED, ALSO_CACHED, COLD);
            names = context.getBean(CacheGuards.class)
                    .define("names", Integer.class, String.class)
                    .build(this::select);
            names.getAll(List.of(CACHED, ALSO_CACHED));
        }

        Optional<String> select(int id) {
            return Optional.ofNullable(database.queryForObject("select name from item where id = ?", String.class, id));
        }

        void update(int id, String name) {
            database.update("update item set name = ? where id = ?", name, id);
        }

        void write(int id, String name) {
            update(id, name);
            names.invalidate(id);
        }

        String read(int id) {
            return names.get(id).orElseThrow();
        }

        /** Reads on another thread, which is in no transaction. */
        String othersSee(int id) {
            return CompletableFuture.supplyAsync(() -> read(id))
                    .orTimeout(10, SECONDS)
                    .join();
        }
    }
}
