package io.cacheguard.testkit.server;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Redis Cluster of three masters with a replica each. While one shard is down, the others go on serving. */
public final class RedisCluster extends RedisTopology {
    static final int SLOTS = 16_384;
    private static final int SHARDS = 3;

    private final Map<RedisServer, String> ids = new LinkedHashMap<>();
    private final List<RedisShard> shards = new ArrayList<>();
    private final RedisShard[] owners = new RedisShard[SLOTS];

    private RedisCluster() {
        for (int i = 0; i < SHARDS; i++) {
            RedisServer master = startNode(2 * i + 1);
            RedisShard shard = new RedisShard(master, startNode(2 * i + 2), new Gossip());
            shards.add(shard);
            int first = i * SLOTS / SHARDS;
            int end = (i + 1) * SLOTS / SHARDS;
            Arrays.fill(owners, first, end, shard);
            Stream<String> slots = IntStream.range(first, end).mapToObj(Integer::toString);
            master.order(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
        }
        List<RedisServer> nodes = servers();
        for (int i = 0; i < nodes.size(); i++) {
            for (RedisServer other : nodes.subList(0, i)) {
                nodes.get(i).order("CLUSTER", "MEET", "127.0.0.1", "" + other.port());
            }
        }
        for (RedisShard shard : shards) {
            String master = id(shard.servers().get(0));
            Waiting.until(
                    "the nodes to meet",
                    () -> shard.servers().get(1).command("CLUSTER", "REPLICATE", master),
                    "OK"::equals);
        }
        heal();
    }

    public static RedisCluster start() {
        return new RedisCluster();
    }

    @Override
    public List<RedisShard> shards() {
        return List.copyOf(shards);
    }

    @Override
    public RedisShard shardOf(String key) {
        return shardOf(slotOf(key));
    }

    public RedisShard shardOf(int slot) {
        return owners[slot];
    }

    public int slotOf(String key) {
        return Integer.parseInt(running().findFirst().orElseThrow().command("CLUSTER", "KEYSLOT", key));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.cluster.nodes", addresses(servers()));
    }

    /** Moves a slot and its keys to another shard. Does nothing if it is there already. */
    public void moveSlot(int slot, RedisShard to) {
        if (!shardOf(slot).equals(to)) {
            beginMove(slot, to).finish();
        }
    }

    /** Begins to move a slot, so that clients are sent on with ASK for the keys that its shard does not have. */
    public Move beginMove(int slot, RedisShard to) {
        return new Move(slot, to);
    }

    /** A slot on its way to another shard. */
    public final class Move {
        private final int slot;
        private final RedisShard to;
        private final RedisServer source;
        private final RedisServer target;

        private Move(int slot, RedisShard to) {
            this.slot = slot;
            this.to = to;
            this.source = shardOf(slot).master();
            this.target = to.master();
            target.order("CLUSTER", "SETSLOT", "" + slot, "IMPORTING", id(source));
            source.order("CLUSTER", "SETSLOT", "" + slot, "MIGRATING", id(target));
        }

        /** Moves these keys, as far as they exist. */
        public void carry(List<String> keys) {
            List<String> migrate =
                    new ArrayList<>(List.of("MIGRATE", "127.0.0.1", "" + target.port(), "", "0", "10000", "KEYS"));
            migrate.addAll(keys);
            source.command(migrate.toArray(String[]::new));
        }

        /** Moves the remaining keys, and hands the slot over. */
        public void finish() {
            Waiting.until("the slot to empty", () -> {
                List<String> keys = source.command("CLUSTER", "GETKEYSINSLOT", "" + slot, "1000")
                        .lines()
                        .toList();
                if (!keys.isEmpty()) {
                    carry(keys);
                }
                return keys.isEmpty();
            });
            Stream.concat(Stream.of(target, source), shards.stream().map(RedisShard::master))
                    .distinct()
                    .forEach(master -> master.order("CLUSTER", "SETSLOT", "" + slot, "NODE", id(target)));
            owners[slot] = to;
        }
    }

    private RedisServer startNode(int epoch) {
        RedisServer node = RedisServer.startClusterNode(
                "--cluster-enabled", "yes",
                "--cluster-announce-ip", "127.0.0.1",
                "--cluster-node-timeout", "" + FAILURE_MILLIS,
                "--cluster-require-full-coverage", "no",
                "--cluster-replica-validity-factor", "0",
                "--repl-diskless-sync-delay", "0",
                // A replica that has not yet heard from its master is left out of CLUSTER SLOTS.
                "--repl-ping-replica-period", "1");
        node.order("CLUSTER", "SET-CONFIG-EPOCH", "" + epoch);
        ids.put(node, node.command("CLUSTER", "MYID"));
        return node;
    }

    private String id(RedisServer node) {
        return requireNonNull(ids.get(node));
    }

    private Stream<RedisServer> running() {
        return ids.keySet().stream().filter(RedisServer::isRunning);
    }

    private final class Gossip implements RedisShard.Supervisor {
        @Override
        public void promote(RedisServer replica) {
            replica.order("CLUSTER", "FAILOVER");
        }

        @Override
        public boolean isMaster(RedisServer server) {
            return server.info("role").equals("master");
        }

        @Override
        public boolean agreesOn(RedisServer master, RedisServer replica) {
            return running().allMatch(node -> {
                String view = node.command("CLUSTER", "NODES");
                return view.contains("slave " + id(master))
                        && view.lines().noneMatch(line -> line.contains(id(master)) && line.contains("fail"))
                        && node.command("CLUSTER", "INFO").contains("cluster_state:ok");
            });
        }
    }
}
