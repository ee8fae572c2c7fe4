package io.cacheguard.springtests;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One row of the database, with an id that no other has. It takes part in the calling thread's transaction. */
final class Row {

    private static final AtomicLong IDS = new AtomicLong(1_000_000);

    private final long id = IDS.incrementAndGet();
    private final JdbcClient database;
    private final AtomicInteger reads = new AtomicInteger();

    Row(JdbcClient database, String value) {
        this.database = database;
        database.sql("insert into shop values (?, ?)").params(id, value).update();
    }

    static void createTable(JdbcClient database) {
        database.sql("create table shop (id bigint primary key, name varchar)").update();
    }

    long id() {
        return id;
    }

    /** Reads the value, and counts that. */
    String read() {
        reads.incrementAndGet();
        return peek();
    }

    String peek() {
        return database.sql("select name from shop where id = ?")
                .param(id)
                .query(String.class)
                .list()
                .getFirst();
    }

    String write(String value) {
        database.sql("update shop set name = ? where id = ?").params(value, id).update();
        return value;
    }

    int reads() {
        return reads.get();
    }
}
