package io.cacheguard.system;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;

/** The Redis and, if the lock needs one, the ZooKeeper that nodes share, and a look at what the nodes keep there. */
public final class Servers implements AutoCloseable {

    /** A lock, as its backend shows it. */
    public record Lock(LockKind kind, String name) {}

    private final RedisServer redis = RedisServer.start();
    private final Optional<ZooKeeperServer> zooKeeper;
    private final Optional<CuratorFramework> inspector;

    private Servers(LockKind kind, Supplier<ZooKeeperServer> startZooKeeper) {
        zooKeeper = kind == LockKind.ZOOKEEPER ? Optional.of(startZooKeeper.get()) : Optional.empty();
        inspector = zooKeeper.map(
                server -> CuratorFrameworkFactory.newClient(server.connectString(), new RetryNTimes(10, 200)));
        inspector.ifPresent(CuratorFramework::start);
    }

    /** Starts servers with their usual settings. */
    public static Servers start(LockKind kind) {
        return new Servers(kind, ZooKeeperServer::start);
    }

    /** Starts servers that grant any hold time from 400 ms to the default. */
    static Servers startForShortHoldTimes(LockKind kind) {
        return new Servers(kind, () -> ZooKeeperServer.start(LockProvider.DEFAULT_HOLD_TIME.dividedBy(20)));
    }

    public RedisServer redis() {
        return redis;
    }

    public Optional<ZooKeeperServer> zooKeeper() {
        return zooKeeper;
    }

    List<String> tickets(String namespace) {
        return redisKeys(namespace, "*}:ticket").toList();
    }

    /** Lists the locks of every kind. Each Redisson client holds one at all times. */
    public List<Lock> locks(String namespace) {
        return Stream.of(
                        redisKeys(namespace, "lock:*").map(name -> new Lock(LockKind.SETNX, name)),
                        redisKeys(namespace, "redisson:*").map(name -> new Lock(LockKind.REDISSON, name)),
                        children("/cacheguard/" + namespace + ":locks")
                                .flatMap(this::children)
                                .map(name -> new Lock(LockKind.ZOOKEEPER, name)))
                .flatMap(locks -> locks)
                .toList();
    }

    @Override
    public void close() {
        inspector.ifPresent(CuratorFramework::close);
        zooKeeper.ifPresent(ZooKeeperServer::close);
        redis.close();
    }

    private Stream<String> redisKeys(String namespace, String pattern) {
        return redis.command("KEYS", "cacheguard:" + namespace + ":" + pattern)
                .lines()
                .filter(key -> !key.isEmpty());
    }

    private Stream<String> children(String path) {
        if (inspector.isEmpty()) {
            return Stream.empty();
        }
        try {
            return inspector.get().getChildren().forPath(path).stream().map(child -> path + "/" + child);
        } catch (KeeperException.NoNodeException swept) {
            return Stream.empty();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot list " + path, e);
        }
    }
}
