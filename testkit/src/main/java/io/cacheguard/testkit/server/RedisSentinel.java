package io.cacheguard.testkit.server;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A master and a replica under three sentinels. */
public final class RedisSentinel extends RedisTopology {
    public static final String MASTER_NAME = "cacheguard";
    private static final int SENTINELS = 3;

    private final RedisShard shard;
    private final List<RedisServer> sentinels;

    private RedisSentinel() {
        RedisServer master = RedisServer.start("--repl-diskless-sync-delay", "0");
        RedisServer replica = RedisServer.start("--repl-diskless-sync-delay", "0");
        follow(master, replica);
        // Sentinels look for replicas when they start, and then only every 10 s.
        Waiting.until(
                "the replica to connect", () -> master.info("connected_slaves").equals("1"));
        String config = """
                sentinel monitor %1$s 127.0.0.1 %2$s 2
                sentinel down-after-milliseconds %1$s %3$s
                sentinel failover-timeout %1$s %3$s
                """.formatted(MASTER_NAME, master.port(), FAILURE_MILLIS);
        this.sentinels = Stream.generate(() -> RedisServer.startSentinel(config))
                .limit(SENTINELS)
                .toList();
        this.shard = new RedisShard(master, replica, new Quorum());
        heal();
    }

    public static RedisSentinel start() {
        return new RedisSentinel();
    }

    public RedisShard shard() {
        return shard;
    }

    public List<RedisServer> sentinels() {
        return sentinels;
    }

    @Override
    public List<RedisShard> shards() {
        return List.of(shard);
    }

    @Override
    public RedisShard shardOf(String key) {
        return shard;
    }

    @Override
    public Map<String, String> properties() {
        return Map.of(
                "spring.data.redis.sentinel.master",
                MASTER_NAME,
                "spring.data.redis.sentinel.nodes",
                addresses(sentinels));
    }

    @Override
    public void heal() {
        sentinels.forEach(RedisServer::revive);
        super.heal();
    }

    @Override
    public void close() {
        sentinels.forEach(RedisServer::close);
        super.close();
    }

    private static void follow(RedisServer master, RedisServer replica) {
        replica.order("REPLICAOF", "127.0.0.1", "" + master.port());
    }

    private final class Quorum implements RedisShard.Supervisor {
        @Override
        public void promote(RedisServer replica) {
            Waiting.until(
                    "a failover to begin",
                    () -> running().findFirst().orElseThrow().command("SENTINEL", "FAILOVER", MASTER_NAME),
                    "OK"::equals);
        }

        @Override
        public boolean isMaster(RedisServer server) {
            return running().allMatch(sentinel -> sentinel.info("master0").contains(server.address()));
        }

        /** Does what the sentinels would do some 10 to 20 s later. */
        @Override
        public void demoteOldMaster() {
            for (RedisServer master : servers()) {
                if (isMaster(master)) {
                    servers().stream()
                            .filter(other ->
                                    !other.equals(master) && other.info("role").equals("master"))
                            .forEach(old -> {
                                follow(master, old);
                                old.command("CLIENT", "KILL", "TYPE", "normal");
                                old.command("CLIENT", "KILL", "TYPE", "pubsub");
                            });
                }
            }
        }

        @Override
        public boolean agreesOn(RedisServer master, RedisServer replica) {
            return running().allMatch(sentinel -> {
                List<String> replicas = sentinel.command("SENTINEL", "SLAVES", MASTER_NAME)
                        .lines()
                        .toList();
                return sentinel.info("master0")
                                .endsWith("status=ok,address=%s,slaves=1,sentinels=%d"
                                        .formatted(master.address(), SENTINELS))
                        && Collections.indexOfSubList(replicas, List.of("flags", "slave")) >= 0;
            });
        }

        private Stream<RedisServer> running() {
            return sentinels.stream().filter(RedisServer::isRunning);
        }
    }
}
