package io.cacheguard.testkit.server;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Three throwaway ZooKeeper servers on 127.0.0.1, which serve while any two are running. */
public final class ZooKeeperEnsemble implements AutoCloseable {
    private static final int SERVERS = 3;

    /** How long a server waits for another before it gives up on it, whatever the tick. */
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(4);

    private final List<ZooKeeperServer> servers;

    private ZooKeeperEnsemble(Duration tick) {
        long ticks = Math.max(2, PEER_TIMEOUT.dividedBy(tick));
        String peers = IntStream.rangeClosed(1, SERVERS)
                .mapToObj(id -> "server.%s=127.0.0.1:%s:%s\n".formatted(id, Ports.free(), Ports.free()))
                .collect(joining("", "forceSync=no\ninitLimit=%s\nsyncLimit=%s\n".formatted(2 * ticks, ticks), ""));
        this.servers = IntStream.rangeClosed(1, SERVERS)
                .mapToObj(id -> new ZooKeeperServer(tick, id, peers))
                .toList();
        awaitAll();
    }

    /** Starts an ensemble with the usual tick of 2 s, which grants sessions of 4 to 40 s. */
    public static ZooKeeperEnsemble start() {
        return start(ZooKeeperServer.USUAL_TICK);
    }

    /** Starts an ensemble that grants sessions of 2 to 20 ticks. */
    public static ZooKeeperEnsemble start(Duration tick) {
        return new ZooKeeperEnsemble(tick);
    }

    /** Returns the servers, to kill or freeze. One that is restarted serves only a little later: see {@link #heal}. */
    public List<ZooKeeperServer> servers() {
        return servers;
    }

    /** Waits until there is a leader, and returns it. */
    public ZooKeeperServer leader() {
        return Waiting.until(
                        "a leader",
                        () -> servers.stream().filter(ZooKeeperServer::leading).findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public String connectString() {
        return servers.stream().map(ZooKeeperServer::connectString).collect(joining(","));
    }

    public Map<String, String> properties() {
        return Map.of(ZooKeeperServer.CONNECT_STRING, connectString());
    }

    /** Revives every server, and waits until all serve. */
    public void heal() {
        servers.forEach(ZooKeeperServer::revive);
        awaitAll();
    }

    @Override
    public void close() {
        servers.forEach(ZooKeeperServer::close);
    }

    private void awaitAll() {
        Waiting.until("the ensemble to serve", () -> servers.stream().allMatch(ZooKeeperServer::serving));
    }
}
