package io.cacheguard.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.PostgresServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Two processes of the packaged service, with default settings, on one Redis and one PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class TwoServicesContract {

    private static final int REQUESTS_PER_NODE = 100;
    private static final Duration TAKEOVER_LIMIT = Duration.ofSeconds(8);

    private final LockKind lock;

    @AutoClose
    private Servers servers;

    @AutoClose
    private PostgresServer postgres;

    @AutoClose
    private ShopTable table;

    @AutoClose
    private FaultProxy databaseLinkOfA;

    @AutoClose
    private ServiceProcess a;

    @AutoClose
    private ServiceProcess b;

    TwoServicesContract(LockKind lock) {
        this.lock = lock;
    }

    @BeforeAll
    void startServices() throws SQLException {
        servers = Servers.start(lock);
        postgres = PostgresServer.start();
        table = new ShopTable(postgres);
        databaseLinkOfA = FaultProxy.to(postgres.port());
        CompletableFuture<ServiceProcess> startingB =
                CompletableFuture.supplyAsync(() -> ServiceProcess.start(lock, servers, postgres, postgres.port()));
        a = ServiceProcess.start(lock, servers, postgres, databaseLinkOfA.port());
        b = startingB.join();
    }

    @AfterEach
    void endFaults() {
        table.unlock();
        databaseLinkOfA.resume();
    }

    @Test
    @Order(1) // While the processes are as cold as the shop.
    void twoHundredRequestsOverTwoProcessesForAColdShopMakeOneQuery() {
        long id = a.create("Cold");
        long queriesBefore = table.queries();
        table.lock();

        List<CompletableFuture<String>> answers = IntStream.range(0, 2 * REQUESTS_PER_NODE)
                .mapToObj(i -> (i % 2 == 0 ? a : b).askName(id))
                .toList();
        table.awaitWaitingQuery();
        a.awaitRequestsInProgress(REQUESTS_PER_NODE);
        b.awaitRequestsInProgress(REQUESTS_PER_NODE);
        table.unlock();

        assertThat(answers).map(Patience::resultOf).containsOnly("Cold");
        assertThat(table.queries() - queriesBefore).isOne();
    }

    @Test
    void aStalledLoadsOldRowIsNeverCached() {
        long id = b.create("Old");
        CompletableFuture<String> stalled = stallLoadOnA(id);

        b.rename(id, "New");
        databaseLinkOfA.resume();

        assertThat(Patience.resultOf(stalled)).isEqualTo("Old");
        assertBothNodesKeepAnswering(id, "New");
    }

    @Test
    void aStalledLoadsOldRowDoesNotReplaceTheNewOne() {
        long id = b.create("Old");
        CompletableFuture<String> stalled = stallLoadOnA(id);

        b.rename(id, "New");
        assertThat(b.name(id)).isEqualTo("New");
        assertThat(a.name(id)).isEqualTo("New");
        databaseLinkOfA.resume();

        assertThat(Patience.resultOf(stalled)).isEqualTo("Old");
        assertBothNodesKeepAnswering(id, "New");
    }

    @Test
    void aLoadHoldsTheProfilesLockAndNoOther() {
        long id = a.create("Locked");
        List<Servers.Lock> atRest = servers.locks(ServiceProcess.NAMESPACE);

        CompletableFuture<String> loading = holdLoadOnA(id);
        Patience.soon()
                .untilAsserted(() ->
                        assertThat(locksBesides(atRest)).map(Servers.Lock::kind).containsExactly(lock));
        table.unlock();

        assertThat(Patience.resultOf(loading)).isEqualTo("Locked");
        Patience.soon().untilAsserted(() -> assertThat(locksBesides(atRest)).isEmpty());
    }

    @Test
    @Order(Integer.MAX_VALUE) // It leaves one process.
    void theOtherNodeAnswersWithinEightSecondsOfTheHoldersDeath() {
        long id = b.create("Orphan");
        CompletableFuture<String> doomed = holdLoadOnA(id);
        CompletableFuture<String> waiting = b.askName(id);
        b.awaitRequestsInProgress(1);

        long killedAt = System.nanoTime();
        a.process().kill();
        table.unlock();

        assertThat(Patience.resultOf(waiting)).isEqualTo("Orphan");
        Duration takeover = Duration.ofNanos(System.nanoTime() - killedAt);
        System.out.printf("%s: answered %d ms after the holder was killed%n", lock.profile(), takeover.toMillis());
        assertThat(takeover).isLessThan(TAKEOVER_LIMIT);
        assertThat(doomed).failsWithin(Patience.LIMIT).withThrowableThat().withCauseInstanceOf(IOException.class);
    }

    /** Starts a read on A, and returns once its query waits for the table. */
    private CompletableFuture<String> holdLoadOnA(long id) {
        table.lock();
        CompletableFuture<String> answer = a.askName(id);
        table.awaitWaitingQuery();
        return answer;
    }

    /**
     * Starts a read on A, and returns once its row is stuck on the way back. Replies are stalled only when the query
     * has arrived; any sooner, and the stall would catch the pool's check of its connection instead.
     */
    private CompletableFuture<String> stallLoadOnA(long id) {
        CompletableFuture<String> answer = holdLoadOnA(id);
        databaseLinkOfA.stallReplies();
        table.unlock();
        table.awaitQueriesAnswered();
        Patience.soon().until(() -> databaseLinkOfA.heldBytes() > 0);
        return answer;
    }

    /** A fill follows its load's answer, so one read could be too early to see it. */
    private void assertBothNodesKeepAnswering(long id, String name) {
        long until = System.nanoTime() + CacheGuards.DEFAULT_BACKEND_TIMEOUT.toNanos();
        do {
            assertThat(a.name(id)).isEqualTo(name);
            assertThat(b.name(id)).isEqualTo(name);
        } while (System.nanoTime() - until < 0);

        long queries = table.queries();
        assertThat(List.of(a.name(id), b.name(id))).containsOnly(name);
        assertThat(table.queries()).as("queries once the row is cached").isEqualTo(queries);
    }

    private List<Servers.Lock> locksBesides(List<Servers.Lock> known) {
        return servers.locks(ServiceProcess.NAMESPACE).stream()
                .filter(held -> !known.contains(held))
                .toList();
    }
}
