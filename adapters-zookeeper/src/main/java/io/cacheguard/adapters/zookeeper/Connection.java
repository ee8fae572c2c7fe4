package io.cacheguard.adapters.zookeeper;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.BackendException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/** The connection to the ensemble, which Curator restores whenever it breaks, in a new session if need be. */
final class Connection implements AutoCloseable {

    private static final int CLOSE_LIMIT_MILLIS = 1000;

    private final int servers;
    private final CuratorFramework curator;
    private final Access access;
    private final Runnable whenBroken;
    private final CompletableFuture<Void> firstConnected = new CompletableFuture<>();
    private volatile @Nullable Session session;
    private volatile boolean connected;
    private volatile boolean closed;

    Connection(String connectString, Duration sessionTimeout, Access access, Runnable whenBroken) {
        this.access = access;
        this.servers = countServers(connectString);
        this.whenBroken = whenBroken;
        int timeout = Math.toIntExact(sessionTimeout.toMillis());
        this.curator = CuratorFrameworkFactory.builder()
                .connectString(connectString)
                // The addresses that the servers know each other by may be out of this client's reach.
                .ensembleTracker(false)
                .sessionTimeoutMs(timeout)
                .connectionTimeoutMs(timeout)
                .retryPolicy(new RetryNTimes(0, 0))
                .zookeeperFactory(this::newHandle)
                .build();
    }

    /** Starts connecting, for good. The result tells how the first attempt at each server went. */
    CompletableFuture<Void> open() {
        curator.getConnectionStateListenable().addListener((client, state) -> enter(state));
        curator.start();
        return Optional.ofNullable(session)
                .map(this::probeEachServer)
                .orElseGet(() -> failedFuture(new BackendException("The ZooKeeper client has not started")))
                .thenCompose(answered -> firstConnected);
    }

    /** Returns the session, if it is connected. */
    Optional<Session> session() {
        return connected && !closed ? Optional.ofNullable(session) : Optional.empty();
    }

    @Override
    public void close() {
        closed = true;
        whenBroken.run();
        curator.close();
    }

    private void enter(ConnectionState state) {
        connected = state.isConnected();
        if (connected) {
            firstConnected.complete(null);
        } else {
            whenBroken.run();
        }
    }

    /** A refused connection raises no event, but it fails the request that waits for it. */
    private CompletableFuture<Void> probeEachServer(Session connecting) {
        CompletableFuture<Void> answered = connecting.sync();
        for (int tried = 1; tried < servers; tried++) {
            answered = answered.exceptionallyCompose(refused -> connecting.sync());
        }
        return answered;
    }

    private ZooKeeper newHandle(String address, int timeout, Watcher watcher, boolean readOnly) throws IOException {
        ZKClientConfig config = new ZKClientConfig();
        // It bounds the requests that block, of which closing is the only one.
        config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, Integer.toString(CLOSE_LIMIT_MILLIS));
        ZooKeeper handle = new ZooKeeper(address, timeout, watcher, readOnly, config);
        access.signIn(handle);
        session = new Session(handle, access);
        return handle;
    }

    private static int countServers(String connectString) {
        String error = "The ZooKeeper connect string must be like 'host:2181,host:2181/chroot', but is '%s'"
                .formatted(connectString.replaceAll("\\p{C}", "?"));
        try {
            int servers =
                    new ConnectStringParser(connectString).getServerAddresses().size();
            if (servers > 0) {
                return servers;
            }
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException(error, malformed);
        }
        throw new IllegalArgumentException(error);
    }
}
