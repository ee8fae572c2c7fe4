package io.cacheguard.adapters.jpa;

import io.cacheguard.testkit.server.MariaDbServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class JdbcOutboxOnMariaDbTest extends JdbcOutboxContract {

    @AutoClose
    private static final MariaDbServer SERVER = MariaDbServer.start();

    @Override
    DataSource database() {
        return new DriverManagerDataSource(SERVER.jdbcUrl(), SERVER.username(), SERVER.password());
    }

    @Override
    String schema() {
        return "io/cacheguard/adapters/jpa/outbox-mysql.sql";
    }

    @Override
    String setTimeZone(String offset) {
        return "set time_zone = '%s'".formatted(offset);
    }
}
