package io.cacheguard.system.coherence;

import io.cacheguard.testkit.server.PostgresServer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A PostgreSQL, and one session of the test's own on it, whose writes no guard hears of. */
public final class Database implements AutoCloseable {

    public final PostgresServer server = PostgresServer.start();

    private final SingleConnectionDataSource session =
            new SingleConnectionDataSource(server.jdbcUrl(), server.username(), server.password(), true);

    public final JdbcTemplate sql = new JdbcTemplate(session);

    public int outboxRows() {
        return sql.queryForObject("select count(*) from cacheguard_outbox", Integer.class);
    }

    boolean anyQueryWaits() {
        return sql.queryForObject("select exists (select from pg_locks where not granted)", Boolean.class);
    }

    @Override
    public void close() {
        session.destroy();
        server.close();
    }
}
