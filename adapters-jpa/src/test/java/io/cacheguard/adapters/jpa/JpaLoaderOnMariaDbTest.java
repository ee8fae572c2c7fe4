package io.cacheguard.adapters.jpa;

import io.cacheguard.testkit.server.MariaDbServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class JpaLoaderOnMariaDbTest extends JpaLoaderContract {

    @AutoClose
    private final MariaDbServer mariaDb = MariaDbServer.start();

    @Override
    DataSource database() {
        return new DriverManagerDataSource(mariaDb.jdbcUrl(), mariaDb.username(), mariaDb.password());
    }
}
