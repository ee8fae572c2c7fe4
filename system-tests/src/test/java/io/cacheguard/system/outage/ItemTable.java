package io.cacheguard.system.outage;

import static java.util.stream.Collectors.toMap;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.KeySource;
import io.cacheguard.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The versions of items, in a PostgreSQL that notes who queries them, and from when to when. */
final class ItemTable implements AutoCloseable {

    /** More than two nodes' origin limits, so that the pool limits nothing. */
    private static final int CONNECTIONS = 80;

    private static final String SCHEMA = """
            create table item (id bigint primary key, version bigint not null default 0);
            create table visit (caller text, ids bigint[], began timestamptz, ended timestamptz);
            create function read_items(caller text, ids bigint[], millis bigint) returns setof item as $$
            declare
                began timestamptz := clock_timestamp();
            begin
                return query select * from item where id = any (ids);
                perform pg_sleep(millis / 1000.0);
                insert into visit values (caller, ids, began, clock_timestamp());
            end $$ language plpgsql
            """;

    /** A query that has ended. */
    record Visit(String caller, List<Long> ids, long beganMicros, long endedMicros) {

        boolean runsAt(long micros) {
            return beganMicros <= micros && micros < endedMicros;
        }
    }

    private final PostgresServer server = PostgresServer.start();
    private final HikariDataSource pool = new HikariDataSource();
    private final JdbcClient sql = JdbcClient.create(pool);

    ItemTable() {
        pool.setJdbcUrl(server.jdbcUrl());
        pool.setUsername(server.username());
        pool.setPassword(server.password());
        pool.setMaximumPoolSize(CONNECTIONS);
        pool.setMinimumIdle(8);
        sql.sql(SCHEMA).update();
    }

    /** Returns the most of these queries that ran at one time. */
    static long mostAtOnce(List<Visit> visits) {
        return visits.stream()
                .mapToLong(visit -> visits.stream()
                        .filter(other -> other.runsAt(visit.beganMicros()))
                        .count())
                .max()
                .orElseThrow();
    }

    /** The pool grows slowly, which would hold a sudden crowd of queries back. */
    void openAllConnections() throws SQLException {
        List<Connection> all = new ArrayList<>();
        while (all.size() < CONNECTIONS) {
            all.add(pool.getConnection());
        }
        for (Connection connection : all) {
            connection.close();
        }
    }

    /** Returns a loader whose queries go on for so long after they have read their rows. */
    BatchLoader<Long, Long> loader(Supplier<String> caller, Duration takes) {
        return ids -> sql
                .sql("select id, version from read_items(?, ?, ?)")
                .params(caller.get(), ids.stream().mapToLong(id -> id).toArray(), takes.toMillis())
                .query((row, number) -> Map.entry(row.getLong(1), row.getLong(2)))
                .list()
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Returns a source whose scan misses what is inserted during the time that it takes. */
    KeySource<Long> ids(Duration takes) {
        return consumer -> sql.sql("select id from item, pg_sleep(? / 1000.0)")
                .param(takes.toMillis())
                .query(Long.class)
                .list()
                .forEach(consumer);
    }

    /** Inserts items at version 0, with these ids and those in between. */
    void insert(long first, long last) {
        sql.sql("insert into item select generate_series(?, ?)")
                .params(first, last)
                .update();
    }

    /** Returns the item's new version. */
    long update(long id) {
        return sql.sql("update item set version = version + 1 where id = ? returning version")
                .param(id)
                .query(Long.class)
                .single();
    }

    void updateAll() {
        sql.sql("update item set version = version + 1").update();
    }

    /** Lists the queries in the order in which they began. */
    List<Visit> visits() {
        return sql.sql("""
                        select caller, ids, extract(epoch from began) * 1e6, extract(epoch from ended) * 1e6
                        from visit order by began
                        """)
                .query((row, number) -> new Visit(
                        row.getString(1), List.of((Long[]) row.getArray(2).getArray()), row.getLong(3), row.getLong(4)))
                .list();
    }

    void forgetVisits() {
        sql.sql("delete from visit").update();
    }

    void empty() {
        sql.sql("truncate item, visit").update();
    }

    @Override
    public void close() {
        pool.close();
        server.close();
    }
}
