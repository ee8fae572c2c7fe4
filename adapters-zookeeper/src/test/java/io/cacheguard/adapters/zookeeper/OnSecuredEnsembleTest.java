package io.cacheguard.adapters.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.LockProviderContract;
import io.cacheguard.testkit.server.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.RetryLoop;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The locks of a signed-in user, on three servers. */
class OnSecuredEnsembleTest extends LockProviderContract {
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration HOLD_TIME = TICK.multipliedBy(8);
    private static final Duration RECOVERY = Duration.ofSeconds(30);
    private static final String USER = "shop";
    private static final String PASSWORD = "p@ss:w\u00f6rd";

    @AutoClose
    private static final ZooKeeperEnsemble ENSEMBLE = ZooKeeperEnsemble.start(TICK);

    private static CuratorFramework observer;

    @BeforeAll
    static void connectObserver() {
        observer = client(
                CuratorFrameworkFactory.builder().authorization("digest", (USER + ':' + PASSWORD).getBytes(UTF_8)));
    }

    @AfterAll
    static void closeObserver() {
        observer.close();
    }

    @Override
    protected LockProvider open(String namespace) {
        return ZooKeeperLocks.connect(ENSEMBLE.connectString(), namespace, HOLD_TIME, USER, PASSWORD);
    }

    @Override
    protected long footprint(String namespace) {
        try {
            return RetryLoop.callWithRetry(observer.getZookeeperClient(), () -> {
                ZooKeeper handle = observer.getZookeeperClient().getZooKeeper();
                // The observer's server may be behind the locks' server.
                handle.sync("/", (code, path, context) -> {}, null);
                return handle.getAllChildrenNumber(LockPath.root(namespace));
            });
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    protected long restingFootprint() {
        return 256;
    }

    @Test
    void anotherClientCanNeitherListNorDeleteALock() throws Exception {
        assertThat(tryLock(node(), "k")).isPresent();
        assertThat(footprint(namespace)).isPositive();
        LockPath path = LockPath.of(LockPath.root(namespace), "k");
        String lock = path.first(observer.getChildren().forPath(path.bucket())).orElseThrow();

        try (CuratorFramework stranger = client(CuratorFrameworkFactory.builder())) {
            assertThatThrownBy(() -> stranger.getChildren().forPath(path.bucket()))
                    .isInstanceOf(KeeperException.NoAuthException.class);
            assertThatThrownBy(() -> stranger.delete().forPath(lock))
                    .isInstanceOf(KeeperException.NoAuthException.class);
        }
        assertThat(tryLock(node(), "k")).isEmpty();
    }

    @Test
    void aWrongPasswordFailsTriesAndSaysSo() {
        assertThat(tryLock(node(), "k")).isPresent();
        LockProvider wrong =
                closedAfterTest(ZooKeeperLocks.connect(ENSEMBLE.connectString(), namespace, HOLD_TIME, USER, "wrong"));

        assertThatThrownBy(() -> tryLock(wrong, "k"))
                .hasCauseInstanceOf(BackendException.class)
                .hasMessageContaining("NoAuth");
    }

    @Test
    void aTryThatIsNotLetInDoesNotKeepLookingForItsNode() throws Exception {
        assertThat(tryLock(node(), "k")).isPresent();
        CompletableFuture<Contender> gone = new CompletableFuture<>();

        try (CuratorFramework stranger = client(CuratorFrameworkFactory.builder())) {
            Session session = new Session(stranger.getZookeeperClient().getZooKeeper(), Access.OPEN);
            Contender contender =
                    new Contender(session, LockPath.of(LockPath.root(namespace), "k"), "stranger", gone::complete);

            assertThat(contender.contend())
                    .failsWithin(RECOVERY)
                    .withThrowableThat()
                    .withMessageContaining("NoAuth");
            assertThat(gone).succeedsWithin(RECOVERY);
        }
    }

    @Test
    void applicationsWithOtherCredentialsOrNoneShareTheEnsemble() {
        assertThat(tryLock(node(), "k")).isPresent();
        String servers = ENSEMBLE.connectString();

        assertThat(tryLock(
                        closedAfterTest(ZooKeeperLocks.connect(servers, "billing", HOLD_TIME, "billing", "other")),
                        "k"))
                .isPresent();
        assertThat(tryLock(closedAfterTest(ZooKeeperLocks.connect(servers, "open", HOLD_TIME)), "k"))
                .isPresent();
    }

    @Test
    void locksWorkOnAfterTheLeaderDies() {
        LockProvider a = node();
        LockProvider b = node();
        HeldLock lock = tryLock(a, "k").orElseThrow();

        ENSEMBLE.leader().kill();
        try {
            assertThat(lock.lost()).succeedsWithin(RECOVERY);
            await().atMost(RECOVERY)
                    .ignoreExceptions()
                    .until(() -> tryLock(b, "k").isPresent());
            await().atMost(RECOVERY)
                    .ignoreExceptions()
                    .until(() -> tryLock(a, "k").isEmpty());
        } finally {
            ENSEMBLE.heal();
        }
    }

    @ParameterizedTest
    @CsvSource({"' ', secret, username", "shop:secret, secret, username", "shop, '', password"})
    void malformedCredentialsAreRefusedWithoutBeingShown(String username, String password, String named) {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        ZooKeeperLocks.connect(ENSEMBLE.connectString(), namespace, HOLD_TIME, username, password))
                .withMessageContaining(named)
                .withMessageNotContaining("secret");
    }

    private static CuratorFramework client(CuratorFrameworkFactory.Builder settings) {
        CuratorFramework client = settings.connectString(ENSEMBLE.connectString())
                .ensembleTracker(false)
                .retryPolicy(new RetryNTimes(50, 100))
                .build();
        client.start();
        return client;
    }
}
