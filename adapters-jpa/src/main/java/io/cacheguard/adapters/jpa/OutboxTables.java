package io.cacheguard.adapters.jpa;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.cacheguard.domain.outbox.Invalidation;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * One namespace's statements, on a connection that commits each by itself and reads what is committed. So no lock
 * outlasts its statement, even if this node is paused.
 */
final class OutboxTables {

    /** H2 compares each row that it finds with the whole list. */
    private static final int IDS_PER_STATEMENT = 100;

    private final JdbcTemplate template;
    private final JdbcClient client;
    private final SqlDialect dialect;
    private final String namespace;

    OutboxTables(JdbcTemplate template, SqlDialect dialect, String namespace) {
        this.template = template;
        this.client = JdbcClient.create(template);
        this.dialect = dialect;
        this.namespace = namespace;
    }

    /** Works on any connection, inside a transaction too. */
    static void insert(JdbcTemplate template, String namespace, List<OutboxRow> rows) {
        template.batchUpdate(
                "insert into cacheguard_outbox (id, namespace, cache_name, key_format, key_texts) values (?, ?, ?, ?, ?)",
                rows.stream()
                        .map(row -> new Object[] {
                            row.id(), namespace, row.invalidation().cache(), OutboxRow.FORMAT, row.keyTexts()
                        })
                        .toList());
    }

    void insert(List<OutboxRow> rows) {
        insert(template, namespace, rows);
    }

    void verify() {
        verify("cacheguard_outbox", "id, namespace, cache_name, key_format, key_texts");
        verify("cacheguard_stamp", "namespace, lasts_until");
    }

    Map<String, Invalidation> pending(int limit) {
        Map<String, Invalidation> rows = new LinkedHashMap<>();
        sql("select id, cache_name, key_format, key_texts from cacheguard_outbox where namespace = :namespace "
                        + dialect.limit)
                .param("limit", limit)
                .query((ResultSet row) -> {
                    rows.put(row.getString(1), OutboxRow.decode(row.getString(2), row.getInt(3), row.getBytes(4)));
                });
        return rows;
    }

    /** Names only committed rows in the delete, since InnoDB would wait for any other; and in order, against deadlocks. */
    void remove(List<String> ids) {
        for (List<String> chunk : chunks(committed(ids).stream().sorted().toList())) {
            template.update(dialect.delete(chunk.size()), chunk.toArray());
        }
    }

    /** Returns those of the rows that are there, or none if the stamp has run out. */
    Set<String> awaited(List<String> ids) {
        int lasting = sql("select count(*) from cacheguard_stamp where namespace = :namespace and lasts_until > "
                        + dialect.now)
                .query(Integer.class)
                .single();
        return lasting == 0 ? Set.of() : committed(ids);
    }

    void stamp(Duration duration) {
        long micros = MICROSECONDS.convert(duration);
        if (!extendStamp(micros)) {
            try {
                sql("insert into cacheguard_stamp (namespace, lasts_until) values (:namespace, %s + :micros)"
                                .formatted(dialect.now))
                        .param("micros", micros)
                        .update();
            } catch (DuplicateKeyException anotherNodeWasFirst) {
                extendStamp(micros);
            }
        }
    }

    private boolean extendStamp(long micros) {
        String update =
                "update cacheguard_stamp set lasts_until = greatest(lasts_until, %s + :micros) where namespace = :namespace"
                        .formatted(dialect.now);
        return sql(update).param("micros", micros).update() > 0;
    }

    private Set<String> committed(List<String> ids) {
        Set<String> found = new HashSet<>();
        for (List<String> chunk : chunks(ids)) {
            sql("select id from cacheguard_outbox where id in (:ids)")
                    .param("ids", chunk)
                    .query((ResultSet row) -> {
                        found.add(row.getString(1));
                    });
        }
        return found;
    }

    private void verify(String table, String columns) {
        try {
            template.execute("select %s from %s where 1 = 0".formatted(columns, table));
        } catch (BadSqlGrammarException e) {
            throw new UnfitDatabaseException(
                    "The outbox's table %s is missing or cannot be read. Create it by running the class-path resource %s"
                            .formatted(table, dialect.schema()),
                    e);
        }
    }

    private JdbcClient.StatementSpec sql(String statement) {
        return client.sql(statement).param("namespace", namespace);
    }

    private static List<List<String>> chunks(List<String> ids) {
        return IntStream.iterate(0, from -> from < ids.size(), from -> from + IDS_PER_STATEMENT)
                .mapToObj(from -> ids.subList(from, Math.min(from + IDS_PER_STATEMENT, ids.size())))
                .toList();
    }
}
