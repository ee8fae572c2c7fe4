package io.cacheguard.system.coherence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cacheguard.system.Patience;
import io.cacheguard.system.ServiceProcess;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No old value after a write, between two processes of the packaged service with default settings. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ServicesCoherenceIT {

    private static final int ROUNDS = 10_000;
    private static final int CUTS = 3;
    private static final Duration CUT_LENGTH = Duration.ofSeconds(4);
    private static final Pattern STORE_READS = Pattern.compile("cmdstat_mget:calls=(\\d+)");

    private RedisServer redis;
    private Database database;
    private FaultProxy redisLinkOfA;
    private FaultProxy redisLinkOfB;
    private FaultProxy databaseLinkOfB;
    private ServiceProcess a;
    private ServiceProcess b;
    private int version;

    @BeforeAll
    void start() {
        redis = RedisServer.start();
        database = new Database();
        redisLinkOfA = FaultProxy.to(redis.port());
        redisLinkOfB = FaultProxy.to(redis.port());
        databaseLinkOfB = FaultProxy.to(database.server.port());
        CompletableFuture<ServiceProcess> startingB =
                CompletableFuture.supplyAsync(() -> service("b", redisLinkOfB, databaseLinkOfB.port()));
        a = service("a", redisLinkOfA, database.server.port());
        b = startingB.join();
    }

    @AfterEach
    void endFaultsAndExpectAnEmptyOutbox() {
        List.of(redisLinkOfA, redisLinkOfB, databaseLinkOfB).forEach(FaultProxy::resume);
        Patience.soon().untilAsserted(() -> assertThat(database.outboxRows()).isZero());
    }

    @AfterAll
    void stop() {
        a.close();
        b.close();
        List.of(redisLinkOfA, redisLinkOfB, databaseLinkOfB).forEach(FaultProxy::close);
        database.close();
        redis.close();
    }

    @Test
    @Timeout(600)
    void noneOfTenThousandReadsOnBIsOlderThanTheWriteOnABeforeIt() {
        long id = a.create("First");
        awaitCopy(b, id, "First");
        long perMiss = storeReadsPerMiss(id);
        long storeReadsBefore = storeReads();
        long start = System.nanoTime();

        for (int round = 0; round < ROUNDS; round++) {
            round(id);
        }

        long storeReads = storeReads() - storeReadsBefore;
        System.out.printf(
                "%d rounds in %d ms, with %d reads of Redis%n",
                ROUNDS, since(start).toMillis(), storeReads);
        assertThat(storeReads)
                .as("reads of Redis: those of a miss for each round's first read, and none for its second")
                .isCloseTo(ROUNDS * perMiss, within(ROUNDS / 100L));
    }

    @ParameterizedTest(name = "that of {0}")
    @ValueSource(strings = {"B", "A"})
    void noReadIsOldWhileALinkToRedisIsBlackHoledOrAfterIt(String node) {
        FaultProxy link = node.equals("A") ? redisLinkOfA : redisLinkOfB;
        long id = a.create("First");
        int before = version;
        int whileCut = 0;

        for (int cut = 0; cut < CUTS; cut++) {
            long readOnlyAfterwards = a.create("Old");
            awaitCopy(b, readOnlyAfterwards, "Old");
            awaitCopy(b, id, round(id));

            link.stall();
            for (long start = System.nanoTime(); since(start).compareTo(CUT_LENGTH) < 0; whileCut++) {
                round(id);
            }
            a.rename(readOnlyAfterwards, "New");
            assertThat(link.heldBytes()).isPositive();
            link.resume();

            Patience.soon().until(() -> hasCopy(a, id, roundOnBoth(id)) && hasCopy(b, id, round(id)));
            assertThat(List.of(b.name(readOnlyAfterwards), a.name(readOnlyAfterwards)))
                    .containsOnly("New");
        }

        System.out.printf(
                "%s cut off %d times: %d rounds, %d of them while cut%n", node, CUTS, version - before, whileCut);
    }

    @Test
    void aReadOnAAfterBsWriteDoesNotWaitForAsStalledLoad() {
        awaitCopy(a, b.create("Probe"), "Probe");
        long id = b.create("Held");
        CompletableFuture<String> stalled;

        try (HeldQueries held = new HeldQueries(database, "a", "Held")) {
            stalled = a.askName(id);
            held.awaitOne();
            b.rename(id, "New");

            assertThat(a.askName(id)).succeedsWithin(Duration.ofSeconds(3)).isEqualTo("New");
            assertThat(stalled).isNotDone();
        }

        assertThat(Patience.resultOf(stalled)).isEqualTo("Held");
        awaitCopy(a, id, "New");
        awaitCopy(b, id, "New");
    }

    @Test
    @Order(Integer.MAX_VALUE) // It leaves one process.
    void bServesTheNewRowWithinThreeSecondsOfAsDeathBetweenCommitAndInvalidation() {
        long id = a.create("Old");
        awaitCopy(b, id, "Old");
        Patience.soon().until(() -> database.outboxRows() == 0);
        redisLinkOfA.stall();
        databaseLinkOfB.stall(); // Or B could relay the row before A is dead.

        long start = System.nanoTime();
        CompletableFuture<Void> doomed = CompletableFuture.runAsync(() -> a.rename(id, "New"));
        Patience.soon().until(() -> storedName(id).equals("New"));
        a.process().kill();
        redisLinkOfA.refuse();
        assertThat(database.outboxRows()).isOne();
        databaseLinkOfB.resume();

        Patience.soon().until(() -> b.name(id).equals("New"));
        Duration took = since(start);
        System.out.printf("B served the new row %d ms after the write was sent to A%n", took.toMillis());
        assertThat(took).isLessThan(Duration.ofSeconds(3));
        assertThat(doomed).failsWithin(Patience.LIMIT);
        awaitCopy(b, id, "New");
    }

    /** Writes on A and reads on B. The second read shows whether B goes into the next round with a copy. */
    private String round(long id) {
        String name = "Version " + ++version;
        a.rename(id, name);
        assertThat(b.name(id)).isEqualTo(name);
        assertThat(b.name(id)).isEqualTo(name);
        return name;
    }

    private String roundOnBoth(long id) {
        String name = round(id);
        assertThat(a.name(id)).isEqualTo(name);
        return name;
    }

    private void awaitCopy(ServiceProcess node, long id, String name) {
        Patience.soon().until(() -> {
            assertThat(node.name(id)).isEqualTo(name);
            return hasCopy(node, id, name);
        });
    }

    /** Tells whether the node answers without a look at Redis's entries or a query of the table. */
    private boolean hasCopy(ServiceProcess node, long id, String name) {
        long storeReads = storeReads();
        CompletableFuture<String> answer;
        database.sql.execute("begin; lock table shop in access exclusive mode");
        try {
            answer = node.askName(id);
            Patience.soon().pollInterval(Duration.ofMillis(2)).until(() -> answer.isDone() || database.anyQueryWaits());
            if (!answer.isDone()) {
                return false;
            }
        } finally {
            database.sql.execute("rollback");
        }
        assertThat(answer.join()).isEqualTo(name);
        return storeReads() == storeReads;
    }

    /** A miss looks at Redis several times, since it also claims, checks again and fills. */
    private long storeReadsPerMiss(long id) {
        int misses = 50;
        long before = storeReads();
        for (int i = 0; i < misses; i++) {
            a.rename(id, "Miss " + i);
            assertThat(b.name(id)).isEqualTo("Miss " + i);
        }
        return Math.round((storeReads() - before) / (double) misses);
    }

    private long storeReads() {
        return STORE_READS
                .matcher(redis.command("INFO", "commandstats"))
                .results()
                .mapToLong(line -> Long.parseLong(line.group(1)))
                .sum();
    }

    private String storedName(long id) {
        return database.sql.queryForObject("select name from shop where id = ?", String.class, id);
    }

    private ServiceProcess service(String name, FaultProxy redisLink, int databasePort) {
        return ServiceProcess.start(List.of(
                "--spring.profiles.active=setnx",
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + redisLink.port(),
                "--spring.datasource.url=" + database.server.jdbcUrl(databasePort) + "?ApplicationName=" + name,
                "--spring.datasource.username=" + database.server.username(),
                "--spring.datasource.password=" + database.server.password()));
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
