package io.cacheguard.system;

import io.cacheguard.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The service's table, as PostgreSQL sees it. Locking it holds a load in the middle of its query. */
final class ShopTable implements AutoCloseable {

    private final PostgresServer server;
    private final Connection connection;

    ShopTable(PostgresServer server) throws SQLException {
        this.server = server;
        this.connection = DriverManager.getConnection(server.jdbcUrl(), server.username(), server.password());
    }

    /** Counts the queries of shops that the server has begun to execute. */
    long queries() {
        return server.statements(" from shop ");
    }

    /** Makes every query of the table wait until {@link #unlock}. */
    void lock() {
        execute("begin; lock table shop in access exclusive mode");
    }

    /** Harmless if the table is not locked. */
    void unlock() {
        execute("rollback");
    }

    void awaitWaitingQuery() {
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
