package io.cacheguard.adapters.jpa;

import io.cacheguard.testkit.server.PostgresServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class JpaWritesOnPostgresTest extends JpaWritesContract {

    @AutoClose
    private final PostgresServer postgres = PostgresServer.start();

    @Override
    DataSource database() {
        return new DriverManagerDataSource(postgres.jdbcUrl(), postgres.username(), postgres.password());
    }

    @Override
    SqlDialect dialect() {
        return SqlDialect.POSTGRESQL;
    }
}
