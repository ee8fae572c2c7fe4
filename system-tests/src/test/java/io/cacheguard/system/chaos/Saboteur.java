package io.cacheguard.system.chaos;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cacheguard.system.ServiceProcess;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.RedisShard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Injects one step's fault, holds it for its length, and heals it. */
final class Saboteur {

    private static final Duration SLOW_LINK_DELAY = Duration.ofMillis(200);
    private static final long EVICTED_BYTES = 50_000;
    private static final String ROSTER = "cacheguard:" + ServiceProcess.NAMESPACE + ":roster";

    private final Deployment deployment;
    private final Schedule.Step step;
    private final Member node;
    private final String nodeName;

    Saboteur(Deployment deployment, Schedule.Step step) {
        this.deployment = deployment;
        this.step = step;
        this.node = deployment.nodes.get(step.target());
        this.nodeName = "node-" + step.target();
    }

    /** Waits for a node that is restarting, but only if the fault needs that node, or would keep it from starting. */
    void awaitNodes() {
        switch (step.fault()) {
            case NODE_KILL, DATABASE_OUTAGE -> deployment.awaitNodes();
            case NODE_FREEZE, BLACK_HOLE, SLOW_LINK, ONE_WAY_LINK, ZOOKEEPER_BLACK_HOLE, DATABASE_ONE_WAY ->
                node.awaitUp();
            default -> {}
        }
    }

    /** Returns what was struck. */
    String strike() {
        return switch (step.fault()) {
            case NODE_KILL -> hold(nodeName, node::killAndRestart, () -> {});
            case NODE_FREEZE -> hold(nodeName, node.awaitUp()::freeze, node.awaitUp()::thaw);
            case REDIS_KILL -> killRedis();
            case REDIS_FREEZE -> freezeRedis();
            case ZOOKEEPER_KILL -> hold("ZooKeeper", deployment.zooKeeper::kill, deployment.zooKeeper::restart);
            case ZOOKEEPER_FREEZE -> hold("ZooKeeper", deployment.zooKeeper::freeze, deployment.zooKeeper::thaw);
            case ZOOKEEPER_BLACK_HOLE -> spoil(deployment.zooKeeperLinks, FaultProxy::stall);
            case BLACK_HOLE -> spoil(deployment.redisLinks, FaultProxy::stall);
            case SLOW_LINK -> spoil(deployment.redisLinks, link -> link.slow(SLOW_LINK_DELAY));
            case ONE_WAY_LINK ->
                step.length().toMillis() % 2 == 0
                        ? spoil(deployment.redisLinks, FaultProxy::stallReplies) + ", replies"
                        : spoil(deployment.redisLinks, FaultProxy::stallRequests) + ", requests";
            case FLUSHALL -> hold(shardName(), () -> master().command("FLUSHALL"), () -> {});
            case SCRIPT_FLUSH -> hold("every master", () -> onEveryMaster("SCRIPT", "FLUSH"), () -> {});
            case EVICTION -> evict();
            case OLD_SNAPSHOT -> restartFromSnapshot();
            case LAGGING_FAILOVER -> hold(shardName(), shard()::lagReplica, this::failOver);
            case RESHARDING -> reshard((RedisCluster) deployment.replicated);
            case DATABASE_OUTAGE -> hold("PostgreSQL", deployment.postgres::stop, this::restartDatabase);
            case DATABASE_ONE_WAY -> loseDatabaseReplies();
            case DATABASE_STALL ->
                hold("the table, on a cold cache", this::stallDatabase, () -> deployment.database.execute("rollback"));
        };
    }

    private String hold(String target, Runnable inject, Runnable heal) {
        return hold(target, inject, step.length(), heal);
    }

    private static String hold(String target, Runnable inject, Duration length, Runnable heal) {
        inject.run();
        Uninterruptibles.sleepUninterruptibly(length);
        heal.run();
        return target;
    }

    private String spoil(List<FaultProxy> links, Consumer<FaultProxy> how) {
        FaultProxy link = links.get(step.target());
        return hold(nodeName, () -> how.accept(link), link::resume);
    }

    /** A master with a replica stays dead until it is replaced, so that there are never two. */
    private String killRedis() {
        if (deployment.replicated != null) {
            failOver();
            return shardName();
        }
        RedisServer master = master();
        return hold(shardName(), master::kill, master::restart);
    }

    /** A master with a replica thaws before it is replaced, for the same reason. */
    private String freezeRedis() {
        RedisServer master = master();
        Duration length =
                deployment.replicated == null ? step.length() : step.length().dividedBy(2);
        return hold(shardName(), master::freeze, length, master::thaw);
    }

    private void failOver() {
        shard().failOver();
        shard().heal();
    }

    private String evict() {
        RedisServer master = master();
        long before = Long.parseLong(master.info("evicted_keys"));
        hold(
                "",
                () -> master.limitMemory(Long.parseLong(master.info("used_memory")) - EVICTED_BYTES, "allkeys-random"),
                () -> master.limitMemory(0, "noeviction"));
        return shardName() + ", " + (Long.parseLong(master.info("evicted_keys")) - before) + " keys";
    }

    private String restartFromSnapshot() {
        RedisServer master = master();
        return hold(shardName(), master::save, () -> {
            master.restart();
            if (deployment.replicated != null) {
                shard().heal();
            }
        });
    }

    /** The roster and a key of each shard move on ahead of their slots, so that clients meet both ASK and MOVED. */
    private String reshard(RedisCluster cluster) {
        Map<Integer, String> keys = new HashMap<>();
        Stream.concat(deployment.masters().stream().map(master -> master.command("RANDOMKEY")), Stream.of(ROSTER))
                .forEach(key -> keys.put(cluster.slotOf(key), key));
        List<RedisShard> shards = cluster.shards();
        List<RedisCluster.Move> moves = new ArrayList<>();
        return hold(
                keys.size() + " slots",
                () -> keys.forEach((slot, key) -> {
                    RedisShard next = shards.get((shards.indexOf(cluster.shardOf(slot)) + 1) % shards.size());
                    RedisCluster.Move move = cluster.beginMove(slot, next);
                    move.carry(List.of(key));
                    moves.add(move);
                }),
                () -> moves.forEach(RedisCluster.Move::finish));
    }

    private void restartDatabase() {
        deployment.postgres.restart();
        deployment.database.reconnect();
    }

    /** A commit whose reply is lost has an outcome that even its node does not know. */
    private String loseDatabaseReplies() {
        FaultProxy link = deployment.databaseLinks.get(step.target());
        return hold(nodeName, link::stallReplies, () -> {
            link.cutConnections();
            link.resume();
        });
    }

    /** Every read misses and every load waits, so each node runs as many as it ever will. */
    private void stallDatabase() {
        onEveryMaster("FLUSHALL");
        deployment.database.execute("begin; lock table shop in access exclusive mode");
    }

    private void onEveryMaster(String... command) {
        deployment.masters().forEach(master -> master.command(command));
    }

    private RedisServer master() {
        return deployment.replicated == null ? deployment.masters().get(0) : shard().master();
    }

    private RedisShard shard() {
        List<RedisShard> shards = deployment.replicated.shards();
        return shards.get(step.target() % shards.size());
    }

    private String shardName() {
        return deployment.replicated instanceof RedisCluster ? "shard-" + step.target() : "Redis";
    }
}
