package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;

/** What keeps floods from the database, and how a caller can tell. */
@ExtendWith(OutputCaptureExtension.class)
final class ProtectionTest {

    private static final String MISS = "CacheGuard; fwd=miss";
    private static final String NEAR = "CacheGuard; hit; detail=near";
    private static final String FILTER = "CacheGuard; hit; detail=filter";

    private static final PostgresServer POSTGRES = PostgresServer.start();
    private static final Node NODE = Node.on(POSTGRES, POSTGRES.port()).withFilterBuilt();

    private final Caller api = NODE.caller();
    private final JdbcTemplate sql = NODE.context().getBean(JdbcTemplate.class);

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterAll
    static void stop() {
        NODE.close();
        POSTGRES.close();
    }

    @Test
    void aShopAndAnAbsenceSayWhereTheyCameFrom() {
        String path = api.create("Traced");
        assertThat(statusOf(path, 200)).isEqualTo(MISS);
        await().until(() -> statusOf(path, 200).equals(NEAR));

        api.delete(path).expect(204);

        assertThat(statusOf(path, 404)).isEqualTo(MISS);
        await().until(() -> statusOf(path, 404).equals(NEAR));
    }

    @Test
    void aListIsAHitOnlyIfAllItsIdsAre() {
        String first = "/shops?ids=" + api.post("/shops", shop("First")).id();
        String both = first + "," + api.post("/shops", shop("Second")).id();
        await().until(() -> statusOf(first, 200).equals(NEAR));

        assertThat(statusOf(both, 200)).isEqualTo(MISS);
        await().until(() -> statusOf(both, 200).equals(NEAR));
        assertThat(statusOf("/shops?ids=,", 200)).isEqualTo("CacheGuard");
    }

    @Test
    void aFloodOfAbsentIdsSparesTheDatabaseAndTheLog(CapturedOutput log) {
        long queries = POSTGRES.statements("from shop");
        int logged = log.length();

        List<String> statuses = IntStream.range(0, 1_000)
                .mapToObj(i -> statusOf("/shops/" + (1_000_000 + i), 404))
                .toList();

        assertThat(log.getAll().substring(logged)).isEmpty();
        assertThat(statuses).isSubsetOf(FILTER, MISS);
        assertThat(statuses).filteredOn(MISS::equals).hasSizeLessThan(200).hasSize((int)
                (POSTGRES.statements("from shop") - queries));
    }

    @Test
    void missesBeyondTheLimitAreShedUnloggedWhileHitsAndWritesGoOn(CapturedOutput log) throws SQLException {
        String cached = api.create("Cached");
        api.get(cached).expect(200);
        List<String> cold = Stream.generate(() -> api.create("Cold")).limit(12).toList();
        int logged = log.length();

        List<CompletableFuture<Reply>> reads;
        CompletableFuture<Reply> write;
        try (Connection rival =
                        DriverManager.getConnection(POSTGRES.jdbcUrl(), POSTGRES.username(), POSTGRES.password());
                Statement statement = rival.createStatement()) {
            statement.execute("begin; lock table shop");
            reads = cold.stream()
                    .map(path -> supplyAsync(() -> api.get(path), threads))
                    .toList();
            await().until(() -> reads.stream().filter(CompletableFuture::isDone).count() == 6);
            assertThat(blockedStatements()).isEqualTo(6);
            api.get(cached).expect(200);

            write = supplyAsync(() -> api.post("/shops", shop("Written")), threads);
            await("the write has a connection").until(() -> blockedStatements() == 7);
        }

        write.join().expect(201);
        assertThat(reads.stream().map(CompletableFuture::join).filter(reply -> reply.status() != 200))
                .hasSize(6)
                .allSatisfy(reply -> assertThat(reply.expectProblem(503, "shed").header("Retry-After"))
                        .isEqualTo("1"));
        assertThat(log.getAll().substring(logged)).isEmpty();
    }

    private String statusOf(String path, int expected) {
        return api.get(path).expect(expected).header("Cache-Status");
    }

    private Integer blockedStatements() {
        return sql.queryForObject("select count(*) from pg_locks where not granted", Integer.class);
    }
}
