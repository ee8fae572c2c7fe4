package io.cacheguard.adapters.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.DistributedLockContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZooKeeperLocksTest extends DistributedLockContract {

    private static final Duration TICK = Duration.ofMillis(500);

    /** So long that what happens within {@link #BEFORE_EXPIRY} is not the work of an expiring session. */
    private static final Duration LONG_SESSION = TICK.multipliedBy(20);

    private static final Duration BEFORE_EXPIRY = Duration.ofSeconds(7);

    private static ZooKeeperServer server;
    private static CuratorFramework observer;

    @BeforeAll
    static void startServer() throws InterruptedException {
        server = ZooKeeperServer.start(TICK);
        observer = CuratorFrameworkFactory.newClient(server.connectString(), new RetryOneTime(100));
        observer.start();
        observer.blockUntilConnected();
    }

    @AfterAll
    static void stopServer() {
        observer.close();
        server.close();
    }

    @Override
    protected int port() {
        return server.port();
    }

    @Override
    protected LockProvider open(String namespace, int port) {
        return ZooKeeperLocks.connect("127.0.0.1:" + port, namespace, HOLD_TIME);
    }

    @Override
    protected LockProvider openPatient(int port) {
        return connect(port, LONG_SESSION);
    }

    @Override
    protected long footprint(String namespace) {
        try {
            return observer.getZookeeperClient().getZooKeeper().getAllChildrenNumber(LockPath.root(namespace));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    protected long restingFootprint() {
        return 256;
    }

    @Test
    void aNodeCreatedAsTheConnectionBreaksIsDeletedWhileTheSessionLives() {
        try (FaultProxy link = FaultProxy.to(port())) {
            LockProvider a = patientNode(link.port());
            assertThat(tryLock(a, "k").orElseThrow().release()).succeedsWithin(BEFORE_EXPIRY);

            link.stallReplies();
            CompletionStage<Map<String, HeldLock>> attempt = a.tryLock(List.of("k"));
            await().until(() -> line("k").size() == 1);
            link.cutConnections();
            link.resume();

            assertThat(attempt)
                    .failsWithin(BEFORE_EXPIRY)
                    .withThrowableThat()
                    .withCauseInstanceOf(BackendException.class);
            await().atMost(BEFORE_EXPIRY).until(() -> line("k").isEmpty());
        }
    }

    @Test
    void aReleaseThatFailsIsMadeUpForWhileTheSessionLives() {
        try (FaultProxy link = FaultProxy.to(port())) {
            HeldLock lock = tryLock(patientNode(link.port()), "k").orElseThrow();

            link.stall();
            CompletionStage<Void> release = lock.release();
            link.refuse();
            assertThat(release)
                    .failsWithin(BEFORE_EXPIRY)
                    .withThrowableThat()
                    .withCauseInstanceOf(BackendException.class);
            link.resume();

            await().atMost(BEFORE_EXPIRY).until(() -> line("k").isEmpty());
        }
    }

    @Test
    void aLostLockIsFreedEvenIfNobodyReleasesIt() {
        try (FaultProxy link = FaultProxy.to(port())) {
            HeldLock lock = tryLock(patientNode(link.port()), "k").orElseThrow();

            link.cutConnections();

            assertThat(lock.lost()).succeedsWithin(BEFORE_EXPIRY);
            await().atMost(BEFORE_EXPIRY).until(() -> line("k").isEmpty());
        }
    }

    @Test
    void aTryThatLostToANodeOnItsWayOutStartsOver() throws Exception {
        try (FaultProxy link = FaultProxy.to(port())) {
            LockProvider a = patientNode(link.port());
            String loser = observer.create()
                    .creatingParentsIfNeeded()
                    .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                    .forPath(path("k").prefix("loser"));

            link.stallReplies();
            CompletionStage<Map<String, HeldLock>> attempt = a.tryLock(List.of("k"));
            await().until(() -> line("k").size() == 2);
            observer.delete().forPath(loser);
            link.resume();

            assertThat(attempt.toCompletableFuture().join()).containsOnlyKeys("k");
        }
    }

    @Test
    void aDeadHoldersLockIsFreeWithinSevenSecondsByDefault() {
        try (ZooKeeperServer usual = ZooKeeperServer.start();
                FaultProxy link = FaultProxy.to(usual.port());
                LockProvider a = connect(link.port(), LockProvider.DEFAULT_HOLD_TIME);
                LockProvider b = connect(usual.port(), LockProvider.DEFAULT_HOLD_TIME)) {
            assertThat(tryLock(a, "k")).isPresent();

            link.refuse();

            await().atMost(Duration.ofSeconds(7)).until(() -> tryLock(b, "k").isPresent());
        }
    }

    @Test
    void locksWorkAgainAfterTheServerWasDownLongerThanTheSession() {
        try (ZooKeeperServer own = ZooKeeperServer.start(TICK);
                LockProvider a = connect(own.port(), HOLD_TIME)) {
            HeldLock lock = tryLock(a, "k").orElseThrow();

            own.kill();
            assertThat(lock.lost()).succeedsWithin(HOLD_TIME);
            await().during(HOLD_TIME.multipliedBy(2))
                    .untilAsserted(() -> assertThat(a.tryLock(List.of("k"))).isCompletedExceptionally());
            own.restart();

            await().atMost(Duration.ofSeconds(20))
                    .ignoreExceptions()
                    .until(() -> tryLock(a, "k").isPresent());
        }
    }

    @Test
    void aRefusedConnectionIsNotWaitedFor() {
        assertTimeout(Duration.ofSeconds(3), () -> patientNode(Ports.free()));
    }

    @Test
    void oneLiveServerOfSeveralIsEnough() {
        String servers = " 127.0.0.1:" + Ports.free() + ", " + server.connectString() + " ";

        assertThat(tryLock(closedAfterTest(ZooKeeperLocks.connect(servers, namespace, LONG_SESSION)), "k"))
                .isPresent();
    }

    @Test
    void tooManyNamesAtOnceAreRefused() {
        LockProvider a = node();
        assertThat(tryLock(a, "k")).isPresent();
        List<String> names = IntStream.range(0, ZooKeeperLocks.MAX_NAMES)
                .mapToObj(Integer::toString)
                .toList();

        assertThatThrownBy(a.tryLock(names).toCompletableFuture()::join).hasMessageContaining("More than 16384");
        assertThat(tryLock(a, "other")).isPresent();
    }

    @Test
    void namespacesThatLookLikePathsAreIndependent() {
        for (String awkward : List.of(".", "..", "a", "a/b", "a%2Fb", "a b", "a+b", "\uD83D\uDE00")) {
            assertThat(tryLock(closedAfterTest(open(awkward)), "k")).as(awkward).isPresent();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " , ", "127.0.0.1:port", "127.0.0.1:99999", "zk://127.0.0.1:2181"})
    void aMalformedConnectStringIsNamed(String connectString) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ZooKeeperLocks.connect(connectString, namespace, HOLD_TIME))
                .withMessageContainingAll("connect string", "'" + connectString.strip() + "'");
    }

    @Test
    void aHoldTimeTooShortToConnectInIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> connect(port(), Duration.ofMillis(4)))
                .withMessageContainingAll("holdTime", "PT0.004S");
    }

    private LockProvider patientNode(int port) {
        return closedAfterTest(openPatient(port));
    }

    private LockProvider connect(int port, Duration holdTime) {
        return ZooKeeperLocks.connect("127.0.0.1:" + port, namespace, holdTime);
    }

    private LockPath path(String name) {
        return LockPath.of(LockPath.root(namespace), name);
    }

    private List<String> line(String name) throws Exception {
        return observer.getChildren().forPath(path(name).bucket());
    }
}
