package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.server.PostgresServer;
import io.cacheguard.testkit.server.RedisServer;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database from before the outbox keeps its shops, and gains tables that the outbox can use. */
final class MigrationTest {

    @Test
    void onH2(@TempDir Path folder) {
        assertMigrates("jdbc:h2:file:" + folder.resolve("shops"), "sa", "", "db/schema", "db/samples/h2");
    }

    @Test
    void onPostgres() {
        try (PostgresServer postgres = PostgresServer.start()) {
            assertMigrates(postgres.jdbcUrl(), postgres.username(), postgres.password(), "db/schema");
        }
    }

    private static void assertMigrates(String url, String username, String password, String... earlierLocations) {
        DriverManagerDataSource database = new DriverManagerDataSource(url, username, password);
        Flyway.configure()
                .dataSource(database)
                .locations(earlierLocations)
                .load()
                .migrate();
        new JdbcTemplate(database).update("insert into shop (id, name, avg_price) values (500, 'Earlier', 1)");

        try (RedisServer redis = RedisServer.start();
                Node node = Node.start(
                        "spring.profiles.active=setnx",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + redis.port(),
                        "spring.datasource.url=" + url,
                        "spring.datasource.username=" + username,
                        "spring.datasource.password=" + password)) {
            assertThat(node.caller().nameAt("/shops/500")).isEqualTo("Earlier");

            redis.kill();
            node.caller().put("/shops/500", shop("Later")).expect(200);

            assertThat(node.context()
                            .getBean(Outbox.class)
                            .pending(10)
                            .toCompletableFuture()
                            .join()
                            .values())
                    .singleElement()
                    .satisfies(row -> assertThat(row.keys()).containsExactly("500"));
        }
    }
}
