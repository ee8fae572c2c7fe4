package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.ZooKeeperServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** What one row runs with, on servers of its own. */
final class Run implements AutoCloseable {

    final Options options;
    final Pace pace;
    final Report report;
    final RedisServer server = RedisServer.start();

    private final RedisClient client = RedisClient.create(Scene.redisUri(server.port()));
    final RedisCommands<String, String> redis = client.connect().sync();

    private @Nullable ZooKeeperServer zooKeeper;

    Run(Options options, Report report) {
        this.options = options;
        this.pace = options.pace();
        this.report = report;
    }

    /** Empties Redis for the next measurement. */
    Scene scene(LongFunction<Shop> rows) {
        redis.flushall();
        return new Scene(server.port(), rows).withZooKeeper(this::zooKeeper);
    }

    /** Starts a fleet for each of the contenders that the options leave in. */
    Lineup<Fleet> lineup(List<Contender> contenders, int nodes, Scene scene) {
        return new Lineup<>(options.among(contenders), contender -> new Fleet(contender, nodes, scene), Fleet::close);
    }

    @Override
    public void close() {
        client.shutdown();
        server.close();
        if (zooKeeper != null) {
            zooKeeper.close();
        }
    }

    private String zooKeeper() {
        if (zooKeeper == null) {
            zooKeeper = ZooKeeperServer.start();
        }
        return zooKeeper.connectString();
    }
}
