package io.cacheguard.adapters.topology;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.SharedStoreContract;
import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class OnClusterTest extends TopologyContract {
    @AutoClose
    private final RedisCluster cluster = RedisCluster.start();

    OnClusterTest() {
        super("on a Cluster");
    }

    @Override
    List<RedisServer> servers() {
        return cluster.servers();
    }

    @Override
    LettuceConnectionFactory settings(DocumentedUser user) {
        return new LettuceConnectionFactory(user.signIn(
                new RedisClusterConfiguration(List.of(servers().get(0).address()))));
    }

    private JedisConnectionFactory jedis() {
        return new JedisConnectionFactory(jedisUser.signIn(
                new RedisClusterConfiguration(List.of(servers().get(0).address()))));
    }

    @Test
    void theStoreAlsoWorksOnJedisAndRedisson() {
        Exchange.check(jedis());
        try (RedissonFactories redisson = new RedissonFactories()) {
            Exchange.check(redisson.on(cluster));
        }
    }

    @Nested
    class SharedOnJedis extends SharedStoreContract {
        @Override
        protected CacheStore open(String namespace) {
            return RedisStore.connect(jedis(), namespace);
        }
    }

    @Nested
    class SharedOnRedisson extends SharedStoreContract {
        @AutoClose
        private final RedissonFactories redisson = new RedissonFactories();

        @Override
        protected CacheStore open(String namespace) {
            return RedisStore.connect(redisson.on(cluster), namespace);
        }
    }
}
