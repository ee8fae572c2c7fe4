package io.cacheguard.system.topology;

import io.cacheguard.testkit.server.RedisSentinel;
import io.cacheguard.testkit.server.RedisTopology;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class SentinelFailoverTest extends FailoverContract {
    @AutoClose
    private final RedisSentinel redis = RedisSentinel.start();

    @Override
    RedisTopology redis() {
        return redis;
    }

    @Override
    LettuceConnectionFactory settings() {
        var sentinels = new RedisSentinelConfiguration().master(RedisSentinel.MASTER_NAME);
        redis.sentinels().forEach(sentinel -> sentinels.sentinel("127.0.0.1", sentinel.port()));
        return new LettuceConnectionFactory(sentinels);
    }

    @Test
    void theNodesLeaveAFrozenMasterThoughTheFirstSentinelIsFrozenToo() {
        long item = cachedItemOn(redis.shard());
        redis.shard().lagReplica();
        write(item);

        redis.sentinels().get(0).freeze();
        redis.shard().master().freeze();

        assertOldEntryIsBackButNotServed(redis.shard(), item);
    }
}
