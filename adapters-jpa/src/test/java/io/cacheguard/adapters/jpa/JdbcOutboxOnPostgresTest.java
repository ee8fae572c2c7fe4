package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.PostgresServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

final class JdbcOutboxOnPostgresTest extends JdbcOutboxContract {

    @AutoClose
    private static final PostgresServer SERVER = PostgresServer.start();

    @Override
    DataSource database() {
        return new DriverManagerDataSource(SERVER.jdbcUrl(), SERVER.username(), SERVER.password());
    }

    @Override
    String schema() {
        return "io/cacheguard/adapters/jpa/outbox-postgresql.sql";
    }

    @Override
    String setTimeZone(String offset) {
        return "set time zone interval '%s' hour to minute".formatted(offset);
    }

    @Test
    void aConnectionThatHasGoneSilentIsGivenUp() {
        try (FaultProxy link = FaultProxy.to(SERVER.port())) {
            var connection = new SingleConnectionDataSource(
                    SERVER.jdbcUrl(link.port()), SERVER.username(), SERVER.password(), true);
            try (connection;
                    Outbox outbox = JdbcOutbox.open(database(), connection, namespace)) {
                link.stall();

                assertThatThrownBy(() -> done(outbox.stamp(LONG))).hasCauseInstanceOf(BackendException.class);
            }
        }
    }
}
