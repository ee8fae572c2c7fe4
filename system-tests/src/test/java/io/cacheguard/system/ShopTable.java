package io.cacheguard.system;

import io.cacheguard.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The service's table, as PostgreSQL sees it. Locking it holds a load in the middle of its query. */
public final class ShopTable implements AutoCloseable {

    private final PostgresServer server;
    private final Connection connection;

    public ShopTable(PostgresServer server) throws SQLException {
        this.server = server;
        this.connection = DriverManager.getConnection(server.jdbcUrl(), server.username(), server.password());
    }

    /** Counts the queries of shops that the server has begun to execute. */
    public long queries() {
        return server.statements(" from shop ");
    }

    /** Inserts so many shops into an empty table, unknown to any service. Their ids run from 1. */
    public void importShops(int count) {
        execute("insert into shop (name, avg_price) select 'Imported', 1 from generate_series(1, " + count + ")");
    }

    /** Makes every query of the table wait until {@link #unlock}. */
    public void lock() {
        execute("begin; lock table shop in access exclusive mode");
    }

    /** Harmless if the table is not locked. */
    public void unlock() {
        execute("rollback");
    }

    public void awaitWaitingQuery() {
        Patience.soon().until(() -> any("select from pg_locks where relation = 'shop'::regclass and not granted"));
    }

    /** Waits until no other session is in the middle of a statement. */
    void awaitQueriesAnswered() {
        Patience.soon()
                .until(
                        () -> !any(
                                "select from pg_stat_activity where state = 'active' and backend_type = 'client backend' and pid <> pg_backend_pid()"));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private boolean any(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            return rows.next();
        }
    }

    private void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }
}
