package io.cacheguard.adapters.jpa;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.testkit.server.MariaDbServer;
import org.junit.jupiter.api.AutoClose;

final class JpaKeysOnMariaDbTest extends JpaKeysContract {

    @AutoClose
    private final MariaDbServer mariaDb = MariaDbServer.start();

    @Override
    void connect(HikariDataSource pool) {
        pool.setJdbcUrl(mariaDb.jdbcUrl());
        pool.setUsername(mariaDb.username());
        pool.setPassword(mariaDb.password());
    }
}
