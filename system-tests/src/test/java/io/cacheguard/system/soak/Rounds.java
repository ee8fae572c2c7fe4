package io.cacheguard.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A node's work on one block of a hundred ids, in which the even ids of the first half have rows. The second half is asked
 * of a cache with a key filter. A wrong answer fails.
 */
final class Rounds {

    static final int KEYS_PER_ROUND = 100;

    private static final int HALF = KEYS_PER_ROUND / 2;
    private static final Duration TTL = Duration.ofSeconds(5);
    private static final long NEAR_BYTES = 2 << 20;
    private static final int FETCH_SIZE = 1000;

    private final JdbcTemplate sql;
    private final TransactionTemplate transaction;
    private final CacheGuard<Long, String> names;
    private final CacheGuard<Long, String> filtered;

    Rounds(BeanFactory beans) {
        sql = beans.getBean(JdbcTemplate.class);
        sql.setFetchSize(FETCH_SIZE);
        transaction = new TransactionTemplate(beans.getBean(PlatformTransactionManager.class));
        CacheGuards guards = beans.getBean(CacheGuards.class);
        BatchLoader<Long, String> loader = this::load;
        long rows = sql.queryForObject("select count(*) from item", Long.class);
        names = define(guards, "names").build(loader);
        filtered = define(guards, "filtered")
                .keyFilter(this::forEachId, rows, 0.01)
                .build(loader);
    }

    static String schema(long ids) {
        return "create table item (id bigint primary key, name text not null default 'Old');"
                + "insert into item select id from generate_series(0, %d, 2) id where id %% %d < %d"
                        .formatted(ids, KEYS_PER_ROUND, HALF);
    }

    void work(long first) {
        assertThat(names.get(first + 1)).isEmpty();
        assertThat(names.getAll(half(first))).hasSize(HALF / 2).containsEntry(first, "Old");
        assertThat(filtered.getAll(half(first + HALF))).isEmpty();
        transaction.executeWithoutResult(status -> {
            sql.update("update item set name = 'New' where id = ?", first);
            names.invalidate(first);
        });
        assertThat(names.get(first)).contains("New");
    }

    private static CacheDefinition<Long, String> define(CacheGuards guards, String name) {
        return guards.define(name, Long.class, String.class).ttl(TTL).nearBytes(NEAR_BYTES);
    }

    private static List<Long> half(long first) {
        return LongStream.range(first, first + HALF).boxed().toList();
    }

    private Map<Long, String> load(Set<Long> ids) {
        Map<Long, String> found = new HashMap<>();
        sql.query(
                "select id, name from item where id = any (?)",
                row -> {
                    found.put(row.getLong(1), row.getString(2));
                },
                (Object) ids.toArray(Long[]::new));
        return found;
    }

    /** The driver streams rows only within a transaction. */
    private void forEachId(Consumer<? super Long> consumer) {
        transaction.executeWithoutResult(status -> sql.query("select id from item", row -> {
            consumer.accept(row.getLong(1));
        }));
    }
}
