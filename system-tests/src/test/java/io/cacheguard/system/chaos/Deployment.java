package io.cacheguard.system.chaos;

import com.google.common.io.Closer;
import io.cacheguard.system.LockKind;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.PostgresServer;
import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisSentinel;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.RedisShard;
import io.cacheguard.testkit.server.RedisTopology;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Three nodes and their servers. Each node reaches PostgreSQL, ZooKeeper and a standalone Redis over links of its own. */
final class Deployment implements AutoCloseable {

    static final int NODES = 3;

    /** The shop service gives loads two thirds of its pool of ten. */
    static final int LOAD_LIMIT = 6;

    final List<Member> nodes = new ArrayList<>();
    final List<FaultProxy> redisLinks = new ArrayList<>();
    final List<FaultProxy> databaseLinks = new ArrayList<>();
    final List<FaultProxy> zooKeeperLinks = new ArrayList<>();

    PostgresServer postgres;
    Database database;

    /** Null unless the lock needs it. */
    ZooKeeperServer zooKeeper;

    /** Null if Redis is standalone. */
    RedisTopology replicated;

    private final Closer opened = Closer.create();
    private RedisServer standalone;

    private Deployment() {}

    static Deployment start(Subject subject, Topology topology, LockKind lock, Path logs) throws IOException {
        Deployment deployment = new Deployment();
        try {
            deployment.startServers(topology, lock);
            deployment.startNodes(subject, lock, logs);
            return deployment;
        } catch (RuntimeException e) {
            deployment.close();
            throw e;
        }
    }

    ShopClient client(int node, Recorder recorder) {
        return new ShopClient(node, nodes.get(node).port, recorder);
    }

    boolean isUp(int node) {
        return nodes.get(node).isUp();
    }

    void awaitNodes() {
        nodes.forEach(Member::awaitUp);
    }

    List<RedisServer> masters() {
        return replicated == null
                ? List.of(standalone)
                : replicated.shards().stream().map(RedisShard::master).toList();
    }

    @Override
    public void close() throws IOException {
        opened.close();
    }

    private void startServers(Topology topology, LockKind lock) {
        postgres = own(PostgresServer.start());
        database = own(new Database(postgres));
        database.execute("alter role current_user set log_statement = 'none'");
        switch (topology) {
            case STANDALONE -> standalone = own(RedisServer.start());
            case SENTINEL -> replicated = own(RedisSentinel.start());
            case CLUSTER -> replicated = own(RedisCluster.start());
        }
        if (lock == LockKind.ZOOKEEPER) {
            zooKeeper = own(ZooKeeperServer.start());
        }
    }

    private void startNodes(Subject subject, LockKind lock, Path logs) {
        if (subject == Subject.RECIPE) {
            database.execute(RecipeService.SCHEMA);
        }
        for (int node = 0; node < NODES; node++) {
            nodes.add(own(new Member(subject, settings(node, lock), logs.resolve("node-" + node + ".log"))));
        }
        awaitNodes();
        database.startJournal();
    }

    private Map<String, String> settings(int node, LockKind lock) {
        Map<String, String> settings = new HashMap<>(postgres.properties());
        settings.put("spring.profiles.active", lock.profile());
        settings.put("server.tomcat.max-keep-alive-requests", "-1");
        // Timing each request takes much of a hit's CPU, and has no part in the promises.
        settings.put("management.observations.enable.http.server.requests", "false");
        settings.put(
                "spring.datasource.url",
                postgres.jdbcUrl(link(databaseLinks, postgres.port())) + "?ApplicationName=node-" + node);
        if (replicated == null) {
            settings.putAll(standalone.properties());
            settings.put("spring.data.redis.port", "" + link(redisLinks, standalone.port()));
        } else {
            settings.putAll(replicated.properties());
        }
        if (zooKeeper != null) {
            settings.put("cacheguard.zookeeper.connect-string", "127.0.0.1:" + link(zooKeeperLinks, zooKeeper.port()));
        }
        return settings;
    }

    private int link(List<FaultProxy> links, int port) {
        FaultProxy link = own(FaultProxy.to(port));
        links.add(link);
        return link.port();
    }

    private <T extends AutoCloseable> T own(T resource) {
        opened.register(() -> {
            try {
                resource.close();
            } catch (Exception e) {
                throw new IOException(e);
            }
        });
        return resource;
    }
}
