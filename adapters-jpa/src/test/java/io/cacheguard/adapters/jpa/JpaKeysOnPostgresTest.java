package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.testkit.server.PostgresServer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class JpaKeysOnPostgresTest extends JpaKeysContract {

    @AutoClose
    private final PostgresServer postgres = PostgresServer.start();

    @Override
    void connect(HikariDataSource pool) {
        pool.setJdbcUrl(postgres.jdbcUrl());
        pool.setUsername(postgres.username());
        pool.setPassword(postgres.password());
    }

    /** A driver that read the whole result first would meet the failing row before it gave any key. */
    @Test
    void keysArriveBeforeTheDatabaseHasComputedLaterRows() {
        sql.update("insert into Author (id) select generate_series(3, 5000)");
        JpaKeys<Long> failingLate = JpaKeys.query(factory, "select a.id / (4500 - a.id) from Author a", Long.class);
        AtomicInteger arrived = new AtomicInteger();

        assertThatThrownBy(() -> failingLate.forEachKey(key -> arrived.incrementAndGet()))
                .hasStackTraceContaining("division by zero");
        assertThat(arrived).hasValue(4_000);
    }
}
