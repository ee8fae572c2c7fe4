package io.cacheguard.adapters.jpa;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.contract.OutboxContract;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

/** What the outbox does on every database, through pools whose settings suit it as badly as they can. */
abstract class JdbcOutboxContract extends OutboxContract {

    private final List<HikariDataSource> pools = new ArrayList<>();
    private DataSource writers;
    private DataSource upkeep;
    private JdbcTemplate sql;

    abstract DataSource database();

    abstract String schema();

    /** Returns the statement that sets a session's time zone to an offset such as {@code +13:00}. */
    abstract String setTimeZone(String offset);

    @BeforeEach
    void createTablesAndPools() {
        createTables();
        sql = new JdbcTemplate(database());
        writers = pool("TRANSACTION_REPEATABLE_READ");
        upkeep = pool("TRANSACTION_SERIALIZABLE");
    }

    @AfterEach
    void closePools() {
        pools.forEach(HikariDataSource::close);
    }

    @AfterAll
    static void noThreadIsLeft() {
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("cacheguard-outbox")));
    }

    @Override
    protected Outbox open(String namespace) {
        return JdbcOutbox.open(writers, upkeep, namespace);
    }

    @Override
    protected List<String> appendInTransaction(
            Outbox outbox, Invalidation invalidation, Consumer<List<String>> meanwhile, boolean commit) {
        return transactionsOn(writers).execute(status -> {
            List<String> ids = outbox.append(invalidation);
            meanwhile.accept(ids);
            if (!commit) {
                status.setRollbackOnly();
            }
            return ids;
        });
    }

    @Test
    void nothingIsAppendedWithoutAReadWriteTransactionOnItsDatabase() {
        Outbox outbox = node();
        TransactionTemplate readOnly = transactionsOn(writers);
        readOnly.setReadOnly(true);

        assertThat(outbox.append(SHOP)).isEmpty();
        readOnly.executeWithoutResult(status -> assertThat(outbox.append(SHOP)).isEmpty());
        transactionsOn(new DriverManagerDataSource("jdbc:h2:mem:")).executeWithoutResult(status -> {
            assertThat(outbox.append(SHOP)).isEmpty();
            new JdbcTemplate(writers).execute("select 1");
            assertThat(outbox.append(SHOP)).isEmpty();
        });

        assertThat(done(outbox.pending(10))).isEmpty();
    }

    @Test
    void aTransactionIsJoinedThroughSpringsProxiesOnEitherSide() {
        DataSource lazy = new LazyConnectionDataSourceProxy(writers);
        List<DataSource> views = List.of(writers, lazy, new TransactionAwareDataSourceProxy(lazy));
        List<String> committed = new ArrayList<>();

        for (DataSource given : views) {
            try (Outbox outbox = JdbcOutbox.open(given, upkeep, namespace)) {
                for (DataSource managed : views) {
                    committed.addAll(transactionsOn(managed).execute(status -> outbox.append(SHOP)));
                    transactionsOn(managed).executeWithoutResult(status -> {
                        outbox.append(USER);
                        status.setRollbackOnly();
                    });
                }
            }
        }

        assertThat(done(node().pending(100))).hasSize(9).containsOnlyKeys(committed);
    }

    @Test
    void aPoolThatReadsUncommittedRowsDoesNotShowThem() {
        try (Outbox outbox = JdbcOutbox.open(writers, pool("TRANSACTION_READ_UNCOMMITTED"), namespace)) {
            appendInTransaction(
                    outbox, SHOP, ids -> assertThat(done(outbox.pending(10))).isEmpty(), true);
        }
    }

    @Test
    void aConnectionGetsItsSettingsBack() throws SQLException {
        try (Connection connection = database().getConnection()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setAutoCommit(false);

            try (Outbox outbox =
                    JdbcOutbox.open(writers, new SingleConnectionDataSource(connection, true), namespace)) {
                done(outbox.stamp(LONG));
            }

            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(connection.getNetworkTimeout()).isZero();
        }
    }

    @Test
    void removingAlmostTheWholeTableDoesNotWaitForAnOpenTransaction() {
        sql.update("delete from cacheguard_outbox");
        Outbox outbox = node();

        for (int rows : List.of(1, 2, 3, 5, 10, 40, 200, 1_200)) {
            List<String> earlier = done(outbox.add(Collections.nCopies(rows, USER)));
            appendInTransaction(outbox, SHOP, ids -> done(outbox.remove(earlier)), false);
        }

        assertThat(done(outbox.pending(10))).isEmpty();
    }

    @Test
    void aRowThatCannotBeReadStandsForAllKeys() {
        String insert = "insert into cacheguard_outbox values (?, ?, ?, ?, ?)";
        sql.update(insert, "newer", namespace, "a", 2, new byte[] {0, 0, 0, 1, 0, 'k'});
        sql.update(insert, "cut", namespace, "b", 1, new byte[] {0, 0, 0, 1, 0, 'k', 0});
        sql.update(insert, "overlong", namespace, "c", 1, new byte[] {127, 0, 0, 0, 0, 'k'});
        sql.update(insert, "sound", namespace, "d", 1, new byte[] {0, 0, 0, 1, 0, 'k'});

        assertThat(done(node().pending(10)))
                .isEqualTo(Map.of(
                        "newer", Invalidation.ofAll("a"),
                        "cut", Invalidation.ofAll("b"),
                        "overlong", Invalidation.ofAll("c"),
                        "sound", new Invalidation("d", List.of("k"))));
    }

    @Test
    void sessionsInDifferentTimeZonesAgreeOnTheStamp() {
        try (Outbox east = JdbcOutbox.open(writers, poolIn("+13:00"), namespace);
                Outbox west = JdbcOutbox.open(writers, poolIn("-11:00"), namespace)) {
            List<String> ids = done(east.add(List.of(SHOP)));

            done(east.stamp(Duration.ofMillis(1)));
            await().until(() -> !done(west.awaited(ids)));
            done(west.stamp(LONG));
            assertThat(done(east.awaited(ids))).isTrue();
        }
    }

    @Test
    void aStampOvertakesThousandsOfRemovalsWhichAreMerged() {
        List<String> ids = done(node().add(Collections.nCopies(10_000, SHOP)));
        Gate gate = new Gate(upkeep);
        try (Outbox outbox = JdbcOutbox.open(writers, gate, namespace)) {
            gate.shut();
            List<CompletableFuture<Void>> removals = ids.stream()
                    .map(id -> outbox.remove(List.of(id)).toCompletableFuture())
                    .toList();
            CompletionStage<Long> removedFirst = outbox.stamp(LONG)
                    .thenApply(stamped ->
                            removals.stream().filter(CompletableFuture::isDone).count());

            gate.open();

            removals.forEach(JdbcOutboxContract::done);
            assertThat(done(removedFirst)).isOne();
            assertThat(gate.borrowed).isLessThan(20);
            assertThat(done(outbox.pending(10))).isEmpty();
        }
    }

    @Test
    void callsBeyondTheQueueFailAtOnceAndClosingFailsTheRest() {
        Gate gate = new Gate(upkeep);
        Outbox outbox = JdbcOutbox.open(writers, gate, namespace);
        gate.shut();
        List<CompletionStage<Void>> stamps =
                Stream.generate(() -> outbox.stamp(LONG)).limit(1_000).toList();
        assertThatThrownBy(() -> done(stamps.get(999))).hasMessageContaining("queue is full");

        outbox.close();

        assertThatThrownBy(() -> done(stamps.get(1))).hasMessageContaining("closed");
        assertThatThrownBy(() -> done(outbox.remove(List.of("1")))).hasCauseInstanceOf(BackendException.class);
        gate.open();
        done(stamps.get(0));
    }

    @Test
    void aMissingTableIsNamedWithTheResourceThatCreatesIt() {
        for (String table : List.of("cacheguard_stamp", "cacheguard_outbox")) {
            sql.execute("drop table " + table);

            assertThatIllegalStateException().isThrownBy(this::node).withMessageContainingAll(table, schema());
        }
    }

    @Test
    void aDatabaseThatIsOutOfReachAtFirstIsCheckedAndUsedLater() {
        AtomicBoolean reachable = new AtomicBoolean();
        DataSource late = new DelegatingDataSource(upkeep) {
            @Override
            public Connection getConnection() throws SQLException {
                if (!reachable.get()) {
                    throw new SQLException("Connection refused", "08001");
                }
                return super.getConnection();
            }
        };
        sql.execute("drop table cacheguard_stamp");

        try (Outbox outbox = JdbcOutbox.open(writers, late, namespace)) {
            assertThatThrownBy(() -> done(outbox.pending(10))).hasCauseInstanceOf(BackendException.class);
            reachable.set(true);
            assertThatThrownBy(() -> done(outbox.pending(10))).hasMessageContaining(schema());
            createTables();
            assertThat(done(outbox.pending(10))).isEmpty();
        }
    }

    static <T> T done(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(20, SECONDS).join();
    }

    private void createTables() {
        new ResourceDatabasePopulator(new ClassPathResource(schema())).execute(database());
    }

    private HikariDataSource pool(String isolation) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(database());
        pool.setAutoCommit(false);
        pool.setTransactionIsolation(isolation);
        pool.setMinimumIdle(0);
        pools.add(pool);
        return pool;
    }

    private DataSource poolIn(String offset) {
        HikariDataSource pool = pool("TRANSACTION_READ_COMMITTED");
        pool.setAutoCommit(true);
        pool.setConnectionInitSql(setTimeZone(offset));
        return pool;
    }

    private static TransactionTemplate transactionsOn(DataSource dataSource) {
        return new TransactionTemplate(new DataSourceTransactionManager(dataSource));
    }

    /** Counts the connections that are borrowed, and hands out none while it is shut. */
    private static final class Gate extends DelegatingDataSource {

        private volatile CompletableFuture<Void> opened = CompletableFuture.completedFuture(null);
        int borrowed;

        Gate(DataSource target) {
            super(target);
        }

        void shut() {
            opened = new CompletableFuture<>();
        }

        void open() {
            opened.complete(null);
        }

        @Override
        public Connection getConnection() throws SQLException {
            done(opened);
            borrowed++;
            return super.getConnection();
        }
    }
}
