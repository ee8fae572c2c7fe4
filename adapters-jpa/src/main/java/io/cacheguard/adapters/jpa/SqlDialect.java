package io.cacheguard.adapters.jpa;

import java.util.Collections;
import java.util.Locale;

/** The SQL in which the outbox's databases differ. */
enum SqlDialect {
    H2(
            "cast(extract(epoch from current_timestamp(6)) * 1000000 as bigint)",
            "fetch first :limit rows only",
            "delete from cacheguard_outbox where id in (%s)",
            ", "),

    /** Locks rows in one order, so that nodes that remove the same rows cannot deadlock. */
    POSTGRESQL(
            "cast(extract(epoch from clock_timestamp()) * 1000000 as bigint)",
            "limit :limit",
            "delete from cacheguard_outbox"
                    + " where id in (select id from cacheguard_outbox where id in (%s) order by id for update)",
            ", "),

    /**
     * Looks each row up by its key. For a list of ids InnoDB may scan instead, even if told which index to use, and then
     * waits at every row that a writer has not committed.
     */
    MYSQL(
            "timestampdiff(microsecond, '1970-01-01 00:00:00', utc_timestamp(6))",
            "limit :limit",
            "delete o from (select null as id union all select %s) gone"
                    + " straight_join cacheguard_outbox o force index (primary) on o.id = gone.id",
            " union all select ");

    /** The database's time in microseconds since 1970, whatever the session's time zone. */
    final String now;

    final String limit;
    private final String delete;
    private final String idSeparator;

    SqlDialect(String now, String limit, String delete, String idSeparator) {
        this.now = now;
        this.limit = limit;
        this.delete = delete;
        this.idSeparator = idSeparator;
    }

    static SqlDialect of(String productName) {
        return switch (productName) {
            case "H2" -> H2;
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            default ->
                throw new UnfitDatabaseException(
                        "The outbox works on H2, PostgreSQL, MySQL and MariaDB, but the database is " + productName,
                        null);
        };
    }

    /** Returns the statement that deletes this many rows, whose ids are its parameters. */
    String delete(int rows) {
        return delete.formatted(String.join(idSeparator, Collections.nCopies(rows, "?")));
    }

    /** Returns the class-path resource that creates the tables. */
    String schema() {
        return "io/cacheguard/adapters/jpa/outbox-%s.sql".formatted(name().toLowerCase(Locale.ROOT));
    }
}
