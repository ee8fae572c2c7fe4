package io.cacheguard.adapters.jpa;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cacheguard.domain.BackendException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The outbox's thread, which runs one piece of work at a time on a connection that it borrows for it. */
final class Upkeep implements AutoCloseable {

    private static final int MAX_QUEUED = 256;
    private static final int STATEMENT_SECONDS = 2;

    /** A statement's timeout needs the database to answer. This one frees the thread when it does not. */
    private static final int NETWORK_MILLIS = 3_000;

    private static final int CLOSING_SECONDS = 1;

    private final DataSource dataSource;
    private final String namespace;
    private final BlockingQueue<Runnable> queue = new ArrayBlockingQueue<>(MAX_QUEUED);
    private final ThreadPoolExecutor thread = new ThreadPoolExecutor(1, 1, 0, SECONDS, queue, Upkeep::daemon);
    private volatile boolean closed;

    /** Known once the tables have been found. Only the thread uses it. */
    private @Nullable SqlDialect dialect;

    Upkeep(DataSource dataSource, String namespace) {
        this.dataSource = dataSource;
        this.namespace = namespace;
    }

    /** Queues the work. The result fails only with a {@link BackendException}. */
    <T extends @Nullable Object> CompletableFuture<T> submit(Function<OutboxTables, T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            thread.execute(() -> run(work, result));
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(
                    new BackendException(thread.isShutdown() ? "The outbox is closed" : "The outbox's queue is full"));
        }
        return result;
    }

    /** Gives queued work a moment, and fails the rest. It never interrupts, since that closes an H2 database's file. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            thread.awaitTermination(CLOSING_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        closed = true;
        for (Runnable left = queue.poll(); left != null; left = queue.poll()) {
            left.run();
        }
    }

    private <T extends @Nullable Object> void run(Function<OutboxTables, T> work, CompletableFuture<T> result) {
        if (closed) {
            result.completeExceptionally(new BackendException("The outbox is closed"));
            return;
        }
        try {
            result.complete(onConnection(work));
        } catch (SQLException | RuntimeException e) {
            result.completeExceptionally(new BackendException("The outbox's database failed", e));
        }
    }

    private <T extends @Nullable Object> T onConnection(Function<OutboxTables, T> work) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                Restorer restorer = configure(connection)) {
            return work.apply(tablesOn(connection));
        }
    }

    /** Any other isolation would show uncommitted rows, fail concurrent stamps, or lock the gaps that writers fill. */
    private static Restorer configure(Connection connection) throws SQLException {
        int networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, NETWORK_MILLIS);
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        int isolation = connection.getTransactionIsolation();
        boolean otherIsolation = isolation != Connection.TRANSACTION_READ_COMMITTED;
        if (otherIsolation) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
        return () -> {
            if (otherIsolation) {
                connection.setTransactionIsolation(isolation);
            }
            connection.setAutoCommit(autoCommit);
            connection.setNetworkTimeout(Runnable::run, networkTimeout);
        };
    }

    private OutboxTables tablesOn(Connection connection) throws SQLException {
        JdbcTemplate template = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
        template.setQueryTimeout(STATEMENT_SECONDS);
        if (dialect == null) {
            SqlDialect found = SqlDialect.of(connection.getMetaData().getDatabaseProductName());
            new OutboxTables(template, found, namespace).verify();
            dialect = found;
        }
        return new OutboxTables(template, dialect, namespace);
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "cacheguard-outbox");
        thread.setDaemon(true);
        return thread;
    }

    /** Gives a connection its settings back. */
    private interface Restorer extends AutoCloseable {

        @Override
        void close() throws SQLException;
    }
}
