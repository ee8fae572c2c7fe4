package io.cacheguard.system.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.system.Call;
import io.cacheguard.system.LockKind;
import io.cacheguard.system.Patience;
import io.cacheguard.system.Servers;
import io.cacheguard.system.ServiceProcess;
import io.cacheguard.system.ShopTable;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.PostgresServer;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.json.JsonMapper;

/**
 * Two processes of the packaged service, with default settings, through one fault after another. They start while Redis
 * and ZooKeeper are down, so the later tests need the first, which brings those up.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ServicesOutageIT {

    /** Nearly as many as a key filter is first made for, where it lets the most absent keys pass. */
    private static final int IMPORTED_SHOPS = 99_000;

    private static final int FLOOD = 20_000;
    private static final int CLIENTS = 32;
    private static final Duration CLIENTS_PAUSE = Duration.ofMillis(100);
    private static final Duration FREEZE = Duration.ofSeconds(6);
    private static final Pattern WAITING_FOR_CONNECTION =
            Pattern.compile("^hikaricp_connections_pending\\{.*} [1-9]", Pattern.MULTILINE);

    private final AtomicLong absentIds = new AtomicLong(1_000_000);

    @AutoClose
    private Servers servers;

    @AutoClose
    private PostgresServer postgres;

    @AutoClose
    private ShopTable table;

    @AutoClose
    private FaultProxy databaseLink;

    @AutoClose
    private ServiceProcess a;

    @AutoClose
    private ServiceProcess b;

    @BeforeAll
    void startServicesWithoutRedisAndZooKeeper() throws SQLException {
        servers = Servers.start(LockKind.ZOOKEEPER);
        servers.redis().kill();
        zooKeeper().kill();
        postgres = PostgresServer.start();
        table = new ShopTable(postgres);
        databaseLink = FaultProxy.to(postgres.port());
        CompletableFuture<ServiceProcess> startingB = CompletableFuture.supplyAsync(this::service);
        a = service();
        b = startingB.join();
        table.importShops(IMPORTED_SHOPS);
    }

    @AfterEach
    void endFaults() {
        table.unlock();
        databaseLink.resume();
    }

    @Test
    @Order(1)
    void nodesThatStartedWithoutRedisAndZooKeeperServeAndJoinEachWhenItAppears() {
        long id = a.create("First");
        assertThat(b.name(id)).isEqualTo("First");
        b.rename(id, "Second");
        assertThat(a.name(id)).isEqualTo("Second");
        assertInService();

        servers.redis().restart();
        awaitCopies(id);
        a.rename(id, "Third");
        assertThat(b.name(id)).isEqualTo("Third");
        assertInService();

        zooKeeper().restart();
        awaitFilters();
        for (ServiceProcess node : nodes()) {
            Patience.soon().until(() -> locksDuringLoadOn(node), locks -> locks.equals(List.of(LockKind.ZOOKEEPER)));
        }
    }

    @Test
    @Order(2)
    void atMostThreePercentOfAFloodOfAbsentIdsReachTheDatabaseAndNoShopIsRefused() {
        awaitFilters();
        AtomicInteger sent = new AtomicInteger();
        AtomicInteger coldShops = new AtomicInteger();
        long queriesBefore = table.queries();
        long start = System.nanoTime();

        List<Call<Void>> clients = Call.start(8, () -> {
            for (int request = sent.getAndIncrement(); request < FLOOD; request = sent.getAndIncrement()) {
                HttpResponse<String> response = node(request).get("/shops/" + absentIds.incrementAndGet());
                assertThat(response.statusCode()).isEqualTo(404);
                if (request % 401 == 0) {
                    long id = node(request).create("New");
                    assertThat(List.of(node(request + 1).name(id), node(request).name(id)))
                            .containsOnly("New");
                    assertThat(node(request).name(request + 1L)).isEqualTo("Imported");
                    coldShops.addAndGet(2);
                }
            }
            return null;
        });
        Patience.soon()
                .atMost(Duration.ofMinutes(2))
                .until(() -> clients.stream().allMatch(Call::isDone));
        Call.results(clients);

        Duration took = Duration.ofNanos(System.nanoTime() - start);
        long queries = table.queries() - queriesBefore - coldShops.get();
        System.out.printf("%d absent ids in %d s: %d queries%n", FLOOD, took.toSeconds(), queries);
        assertThat(queries)
                .as("queries in %s: the filters' false positives, and a few checks of their refusals per second", took)
                .isNotNegative()
                .isLessThanOrEqualTo(FLOOD * 3L / 100);
    }

    @Test
    @Order(3)
    void readsAndWritesGoOnWhileRedisIsFrozenAndHitsResumeWithNoOldValue() {
        Workload workload = new Workload();
        long quiet = a.create("Old");
        awaitCopies(quiet);
        List<Integer> logged = nodes().stream().map(node -> log(node).length()).toList();
        long usualFrom;
        long frozenAt;
        long thawedAt;
        Duration recovery;

        try (Traffic clients = new Traffic(CLIENTS, CLIENTS_PAUSE, workload::request)) {
            clients.runFor(Duration.ofSeconds(3));
            usualFrom = System.nanoTime();
            clients.runFor(Duration.ofSeconds(4));
            frozenAt = System.nanoTime();
            servers.redis().freeze();
            try {
                // More than the pools have connections, which they must not hold while they wait for Redis.
                List<Call<Long>> burst = Call.together(IntStream.range(0, 24)
                        .<Callable<Long>>mapToObj(i -> () -> node(i).create("Burst"))
                        .toList());
                clients.runFor(FREEZE.dividedBy(2));
                Call.results(burst);
                a.rename(quiet, "New");
                assertInService();
                clients.runFor(FREEZE.dividedBy(2));
                thawedAt = System.nanoTime();
            } finally {
                servers.redis().thaw();
            }
            Patience.soon()
                    .until(() -> nodes().stream().allMatch(node -> {
                        HttpResponse<String> response = node.get("/shops/" + quiet);
                        assertThat(name(response)).isEqualTo("New");
                        return status(response).contains("hit");
                    }));
            recovery = Duration.ofNanos(System.nanoTime() - thawedAt);
            clients.runFor(Duration.ofSeconds(2));
        }

        Timings.Sample reads = workload.reads.between(usualFrom, System.nanoTime());
        int readsWhileFrozen =
                workload.reads.between(frozenAt, thawedAt).sorted().size();
        long thirdSecond = frozenAt + Duration.ofSeconds(2).toNanos();
        Timings.Sample usualWrites = workload.writes.between(
                usualFrom, frozenAt - Duration.ofMillis(500).toNanos());
        Timings.Sample lateWrites = workload.writes.between(thirdSecond, thawedAt);
        System.out.printf(
                "Redis frozen. Reads: %s; %d while frozen; %d failed%n  Usual writes: %s%n"
                        + "  Writes in the first two seconds: %s%n  Later writes: %s%n  Hits after %d ms%n",
                reads,
                readsWhileFrozen,
                workload.failedReads.get(),
                usualWrites,
                workload.writes.between(frozenAt, thirdSecond),
                lateWrites,
                recovery.toMillis());
        assertThat(reads.slowest()).isLessThan(Duration.ofSeconds(1));
        assertThat(workload.failedReads.get()).isLessThanOrEqualTo(readsWhileFrozen / 1000);
        assertThat(lateWrites.mean()).isLessThanOrEqualTo(usualWrites.percentile(95));
        assertThat(recovery).isLessThan(Duration.ofSeconds(5));
        for (int i = 0; i < 2; i++) {
            assertThat(log(node(i)).substring(logged.get(i)))
                    .containsOnlyOnce("store is out of reach")
                    .containsOnlyOnce("store is back");
        }
    }

    @Test
    @Order(4)
    void withZooKeeperFrozenOrDeadAStampedeMakesAtMostOneQueryPerNode() {
        awaitFilters();

        zooKeeper().freeze();
        long whileFrozen = queriesOfAStampede();
        zooKeeper().kill();
        long whileDead = queriesOfAStampede();
        zooKeeper().restart();

        System.out.printf("100 requests: %d queries with ZooKeeper frozen, %d with it dead%n", whileFrozen, whileDead);
        assertThat(List.of(whileFrozen, whileDead)).isSubsetOf(1L, 2L);
    }

    @Test
    @Order(5)
    void cachedShopsAreServedWhileThePoolIsExhausted() {
        long id = shopCachedByA();
        table.lock();
        List<Call<Void>> writers = Call.together(LongStream.rangeClosed(1, 30)
                .<Callable<Void>>mapToObj(blocked -> () -> {
                    node((int) blocked).rename(blocked, "Blocked");
                    return null;
                })
                .toList());
        for (ServiceProcess node : nodes()) {
            Patience.soon()
                    .until(() -> WAITING_FOR_CONNECTION
                            .matcher(node.get("/actuator/prometheus").body())
                            .find());
        }

        assertServedForThreeLeases(id);

        table.unlock();
        Patience.soon().until(() -> writers.stream().allMatch(Call::isDone));
    }

    @Test
    @Order(6)
    void cachedShopsAreServedWhileTheDatabaseIsDown() {
        long id = shopCachedByA();
        long uncached = a.create("Uncached");

        databaseLink.refuse();

        Call<HttpResponse<String>> miss = Call.start(() -> a.get("/shops/" + uncached));
        assertServedForThreeLeases(id);
        assertThat(miss.result().statusCode()).isEqualTo(503);
    }

    /** Each client renames a shop of its own to rising numbers, and reads those of all, on either node. */
    private final class Workload {

        final Timings reads = new Timings();
        final Timings writes = new Timings();
        final AtomicInteger failedReads = new AtomicInteger();

        private final List<Long> shops =
                IntStream.range(0, CLIENTS).mapToObj(i -> node(i).create("0")).toList();
        private final AtomicIntegerArray written = new AtomicIntegerArray(CLIENTS);

        void request(int client) {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            ServiceProcess node = node(random.nextInt(2));
            if (random.nextInt(10) == 0) {
                writes.time(() -> {
                    node.rename(shops.get(client), Integer.toString(written.get(client) + 1));
                    return written.incrementAndGet(client);
                });
            } else {
                read(node, random.nextInt(CLIENTS));
            }
        }

        private void read(ServiceProcess node, int owner) {
            int atLeast = written.get(owner);
            HttpResponse<String> response = reads.time(() -> node.get("/shops/" + shops.get(owner)));
            if (response.statusCode() == 200) {
                assertThat(Integer.parseInt(name(response)))
                        .as("a shop's version")
                        .isGreaterThanOrEqualTo(atLeast);
            } else {
                failedReads.incrementAndGet();
            }
        }
    }

    private long queriesOfAStampede() {
        long id = a.create("Cold");
        long before = table.queries();
        table.lock();
        List<CompletableFuture<String>> answers =
                IntStream.range(0, 100).mapToObj(i -> node(i).askName(id)).toList();
        table.awaitWaitingQuery();
        nodes().forEach(node -> node.awaitRequestsInProgress(50));
        table.unlock();
        assertThat(answers).map(Patience::resultOf).containsOnly("Cold");
        return table.queries() - before;
    }

    private List<LockKind> locksDuringLoadOn(ServiceProcess node) {
        long id = node.create("Cold");
        table.lock();
        CompletableFuture<String> answer = node.askName(id);
        table.awaitWaitingQuery();
        List<Servers.Lock> held = servers.locks(ServiceProcess.NAMESPACE);
        table.unlock();
        Patience.resultOf(answer);
        return held.stream().map(Servers.Lock::kind).toList();
    }

    /** Returns a shop that A has a copy of, and that B will have to fetch from Redis. */
    private long shopCachedByA() {
        long id = a.create("Cached");
        awaitCopy(a, id);
        return id;
    }

    private void assertServedForThreeLeases(long id) {
        try (Traffic readers = new Traffic(
                2,
                Duration.ofMillis(20),
                client -> assertThat(node(client).name(id)).isEqualTo("Cached"))) {
            readers.runFor(CacheGuards.DEFAULT_LEASE.multipliedBy(3));
            assertThat(readers.requests()).as("reads answered during the fault").isGreaterThan(20);
        }
    }

    private void assertInService() {
        assertThat(nodes())
                .map(node -> node.get("/actuator/health").statusCode())
                .containsOnly(200);
    }

    private void awaitCopies(long id) {
        nodes().forEach(node -> awaitCopy(node, id));
    }

    private static void awaitCopy(ServiceProcess node, long id) {
        Patience.soon().until(() -> status(node.get("/shops/" + id)).contains("detail=near"));
    }

    private void awaitFilters() {
        for (ServiceProcess node : nodes()) {
            Patience.soon()
                    .until(() -> status(node.get("/shops/" + absentIds.incrementAndGet()))
                            .contains("detail=filter"));
        }
    }

    private static String status(HttpResponse<String> response) {
        return response.headers().firstValue("Cache-Status").orElseThrow();
    }

    private static String name(HttpResponse<String> response) {
        return JsonMapper.shared().readTree(response.body()).required("name").asString();
    }

    private static String log(ServiceProcess node) {
        return node.process().output();
    }

    private ServiceProcess service() {
        return ServiceProcess.start(LockKind.ZOOKEEPER, servers, postgres, databaseLink.port());
    }

    private ServiceProcess node(int number) {
        return number % 2 == 0 ? a : b;
    }

    private List<ServiceProcess> nodes() {
        return List.of(a, b);
    }

    private ZooKeeperServer zooKeeper() {
        return servers.zooKeeper().orElseThrow();
    }
}
