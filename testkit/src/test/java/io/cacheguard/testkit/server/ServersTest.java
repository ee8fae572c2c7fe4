package io.cacheguard.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ServersTest {

    @Test
    void redisRestartsWithWhatItHadSaved() {
        try (RedisServer redis = RedisServer.start("--requirepass", "secret")) {
            redis.command("SET", "k", "saved");
            redis.save();
            redis.command("SET", "k", "unsaved");

            redis.kill();
            assertThatThrownBy(() -> connect(redis.port())).isInstanceOf(ConnectException.class);
            redis.restart();

            assertThat(redis.command("GET", "k")).isEqualTo("saved");
        }
    }

    @Test
    void aCommandOutlastsTheClientKillOfAFailover() {
        try (RedisServer redis = RedisServer.start()) {
            CompletableFuture<String> popped =
                    CompletableFuture.supplyAsync(() -> redis.command("BLPOP", "list", "30"));
            await().until(() -> redis.info("blocked_clients").equals("1"));

            assertThat(redis.command("CLIENT", "KILL", "TYPE", "normal")).isEqualTo("1");
            redis.command("RPUSH", "list", "item");

            assertThat(popped.join()).endsWith("item");
        }
    }

    @Test
    void aFrozenRedisAnswersOnlyOnceThawed() throws IOException {
        try (RedisServer redis = RedisServer.start();
                Socket client = connect(redis.port())) {
            redis.freeze();
            client.getOutputStream().write("PING\r\n".getBytes(UTF_8));
            client.setSoTimeout(200);
            assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);

            redis.thaw();

            client.setSoTimeout(10_000);
            assertThat(client.getInputStream().readNBytes(5)).asString(UTF_8).isEqualTo("+PONG");
        }
    }

    @Test
    void aOneWayLinkHoldsRequestsAndCarriesMessages() throws IOException {
        try (RedisServer redis = RedisServer.start();
                FaultProxy link = FaultProxy.to(redis.port());
                Socket client = connect(link.port())) {
            client.setSoTimeout(10_000);
            BufferedReader replies = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            client.getOutputStream().write("SUBSCRIBE news\r\n".getBytes(UTF_8));
            assertThat(replies.readLine()).isEqualTo("*3");

            link.stallRequests();
            client.getOutputStream().write("UNSUBSCRIBE\r\n".getBytes(UTF_8));
            await().until(() -> link.heldBytes() > 0);

            assertThat(redis.command("PUBLISH", "news", "hello")).isEqualTo("1");
            assertThat(replies.lines().anyMatch("hello"::equals)).isTrue();
        }
    }

    @Test
    void aSlowLinkDelaysBothDirections() throws IOException {
        try (RedisServer redis = RedisServer.start();
                FaultProxy link = FaultProxy.to(redis.port());
                Socket client = connect(link.port())) {
            link.slow(Duration.ofMillis(100));
            long start = System.nanoTime();

            client.getOutputStream().write("PING\r\n".getBytes(UTF_8));

            assertThat(client.getInputStream().readNBytes(5)).asString(UTF_8).isEqualTo("+PONG");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
        }
    }

    @Test
    void postgresComesBackWithWhatWasCommitted() throws SQLException {
        try (PostgresServer postgres = PostgresServer.start()) {
            execute(postgres, "create table shop (name text)");

            postgres.stop();
            assertThatThrownBy(() -> connect(postgres.port())).isInstanceOf(ConnectException.class);
            postgres.restart();

            assertThatThrownBy(() -> execute(postgres, "create table shop (name text)"))
                    .hasMessageContaining("already exists");
        }
    }

    @Test
    void postgresCountsEveryExecutionOnce() throws SQLException {
        try (PostgresServer postgres = PostgresServer.start();
                Connection db =
                        DriverManager.getConnection(postgres.jdbcUrl(), postgres.username(), postgres.password());
                Statement plain = db.createStatement();
                PreparedStatement query = db.prepareStatement("select name\nfrom shop where name = ?")) {
            plain.execute("create table shop (name text)");
            // The driver prepares the statement on the server from its fifth run on.
            for (int run = 0; run < 8; run++) {
                query.setString(1, "from shop");
                query.executeQuery().close();
            }

            assertThat(postgres.statements("from shop")).isEqualTo(8);
            assertThat(postgres.statements("name\nfrom shop where name = $1")).isEqualTo(8);
            assertThat(postgres.statements("create table")).isEqualTo(1);
        }
    }

    @Test
    void mariaDbLetsInOnlyItsOwnUser() throws SQLException {
        try (MariaDbServer mariaDb = MariaDbServer.start();
                Connection db = DriverManager.getConnection(mariaDb.jdbcUrl(), mariaDb.username(), mariaDb.password());
                Statement statement = db.createStatement()) {
            statement.execute("create table shop (name text)");

            assertThat(statement.executeUpdate("insert into shop values ('Tea')"))
                    .isOne();
            assertThatThrownBy(() -> DriverManager.getConnection(mariaDb.jdbcUrl(), "root", ""))
                    .hasMessageContaining("Access denied");
        }
    }

    @Test
    void zooKeeperRestartsOnTheSamePort() throws IOException {
        try (ZooKeeperServer zooKeeper = ZooKeeperServer.start()) {
            zooKeeper.kill();
            assertThatThrownBy(() -> connect(zooKeeper.port())).isInstanceOf(ConnectException.class);

            zooKeeper.restart();

            try (Socket client = connect(zooKeeper.port())) {
                client.getOutputStream().write("srvr".getBytes(UTF_8));
                assertThat(client.getInputStream()).asString(UTF_8).startsWith("Zookeeper version");
            }
        }
    }

    private static void execute(PostgresServer postgres, String sql) throws SQLException {
        try (Connection db = DriverManager.getConnection(postgres.jdbcUrl(), postgres.username(), postgres.password());
                Statement statement = db.createStatement()) {
            statement.execute(sql);
        }
    }

    private static Socket connect(int port) throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }
}
