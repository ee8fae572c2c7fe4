package io.cacheguard.testkit.server;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;

/** Several throwaway Redis servers on 127.0.0.1 that fail over by themselves, about 2 s after a master falls silent. */
public abstract sealed class RedisTopology implements AutoCloseable permits RedisCluster, RedisSentinel {
    static final int FAILURE_MILLIS = 2000;

    RedisTopology() {}

    public abstract List<RedisShard> shards();

    /** Returns the shard that holds the Redis key. */
    public abstract RedisShard shardOf(String key);

    /** Returns Spring's {@code spring.data.redis.*} for these servers. */
    public abstract Map<String, String> properties();

    /** Returns the masters and replicas. */
    public List<RedisServer> servers() {
        return shards().stream().flatMap(shard -> shard.servers().stream()).toList();
    }

    /** Revives every server, ends any lag, and waits until each shard could fail over again. */
    public void heal() {
        servers().forEach(RedisServer::revive);
        shards().forEach(RedisShard::heal);
    }

    @Override
    public void close() {
        servers().forEach(RedisServer::close);
    }

    static String addresses(List<RedisServer> servers) {
        return servers.stream().map(RedisServer::address).collect(joining(","));
    }
}
