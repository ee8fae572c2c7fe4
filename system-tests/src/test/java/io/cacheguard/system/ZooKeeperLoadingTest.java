package io.cacheguard.system;

import io.cacheguard.adapters.zookeeper.ZooKeeperLocks;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class ZooKeeperLoadingTest extends DistributedLoadingContract {

    @AutoClose
    private static final Servers SERVERS = Servers.startForShortHoldTimes(LockKind.ZOOKEEPER);

    @Override
    Servers servers() {
        return SERVERS;
    }

    @Override
    int lockPort() {
        return zooKeeper().port();
    }

    @Override
    Adapters adapters(Duration holdTime, int lockPort) {
        return Adapters.owned(
                store(SERVERS.redis().port()), ZooKeeperLocks.connect("127.0.0.1:" + lockPort, namespace, holdTime));
    }

    @Test
    void readsGoOnWhileZooKeeperIsDead() {
        assertReadsOutlast(zooKeeper()::kill, zooKeeper()::restart);
    }

    @Test
    void readsGoOnWhileZooKeeperIsFrozen() {
        assertReadsOutlast(zooKeeper()::freeze, zooKeeper()::thaw);
    }

    @Test
    void aNodeThatStartsWhileZooKeeperIsDeadServesAndLaterJoinsIn() {
        assertStartsDuring(zooKeeper()::kill, zooKeeper()::restart);
    }

    private static ZooKeeperServer zooKeeper() {
        return SERVERS.zooKeeper().orElseThrow();
    }
}
