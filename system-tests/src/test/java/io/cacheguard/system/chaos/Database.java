package io.cacheguard.system.chaos;

import io.cacheguard.testkit.server.PostgresServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The checker's own view of PostgreSQL, which passes through no node and no proxy. */
final class Database implements AutoCloseable {

    /** The trigger runs while its row is locked, so the journal has the commits of one shop in their order. */
    private static final String JOURNAL = """
            create table journal (position bigserial, key bigint, write bigint, at timestamptz default clock_timestamp());
            create function note() returns trigger language plpgsql as $$
            begin
              insert into journal (key, write) values (coalesce(new.id, old.id), coalesce(new.name::bigint, -old.id));
              return null;
            end $$;
            create trigger noted after insert or update or delete on shop for each row execute function note()
            """;

    /** The view is no snapshot. Queries that began before this one and are still active did run at the same time. */
    private static final String LOADS = """
            select substr(application_name, 6)::int, count(*) from pg_stat_activity
            where application_name like 'node-%' and state = 'active' and query_start < statement_timestamp()
              and query like 'select % from shop %where %' and query not like '% for %update%'
            group by 1
            """;

    private final SingleConnectionDataSource connection;
    private final JdbcTemplate sql;

    Database(PostgresServer server) {
        connection = new SingleConnectionDataSource(server.jdbcUrl(), server.username(), server.password(), true);
        sql = new JdbcTemplate(connection);
    }

    void execute(String statements) {
        sql.execute(statements);
    }

    /** Connects anew on the next call, as is needed after the server has restarted. */
    void reconnect() {
        connection.resetConnection();
    }

    void startJournal() {
        execute(JOURNAL);
    }

    List<Loads> loads(RunClock clock) {
        return sql.query(LOADS, (row, number) -> new Loads(clock.now(), row.getInt(1), row.getInt(2)));
    }

    List<String> outboxRows() {
        return sql.queryForList("select id from cacheguard_outbox", String.class);
    }

    /** Lets the writes in progress end and keeps others out, until this view is closed. */
    void holdStill() {
        execute("begin; lock table shop in share mode");
    }

    List<Commit> commits(RunClock clock) {
        return sql.query(
                "select key, write, at from journal order by position",
                (row, number) -> new Commit(
                        row.getLong(1),
                        row.getLong(2),
                        clock.at(row.getTimestamp(3).toInstant())));
    }

    Map<Long, Long> rows() {
        Map<Long, Long> rows = new HashMap<>();
        sql.query("select id, name::bigint from shop", row -> {
            rows.put(row.getLong(1), row.getLong(2));
        });
        return rows;
    }

    @Override
    public void close() {
        connection.destroy();
    }
}
