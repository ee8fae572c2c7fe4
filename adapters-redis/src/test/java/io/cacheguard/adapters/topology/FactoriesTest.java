package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.testkit.server.Ports;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Which connection factories the store takes, and which it takes for the same. Nothing here connects. */
final class FactoriesTest {
    private static final String HOST = "127.0.0.1";

    private final int port = Ports.free();

    @AutoClose
    private final RedissonFactories redisson = new RedissonFactories();

    private static class Routing extends LettuceConnectionFactory {
        Routing(RedisStandaloneConfiguration server) {
            super(server);
        }

        @Override
        public RedisConnection getConnection() {
            throw new AssertionError("The store must not use a factory that it refuses");
        }
    }

    @Test
    void aFactoryWhoseConnectionsMayLeadAnywhereIsRefused() {
        assertRefused(new Routing(server(0)), "overrides getConnection");
        assertRefused(new Routing(server(0)) {}, "overrides getConnection");
        assertRefused(
                (RedisConnectionFactory) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {RedisConnectionFactory.class}, (_, _, _) -> null),
                "Lettuce, Jedis or Redisson");
        assertRefused(
                new JedisConnectionFactory(
                        server(0),
                        JedisClientConfiguration.builder()
                                .customizeClient(_ -> {})
                                .build()),
                "customizeClient");
    }

    @Test
    void aFixedListOfMasterAndReplicasIsRefused() {
        assertRefused(
                new LettuceConnectionFactory(new RedisStaticMasterReplicaConfiguration(HOST, port)), "fixed list");
        assertRefused(
                redisson.of(config -> config.setLazyInitialization(true)
                        .useMasterSlaveServers()
                        .addSlaveAddress("redis://" + HOST + ':' + Ports.free())
                        .setMasterAddress("redis://" + HOST + ':' + port)),
                "fixed list");
    }

    @Test
    void factoriesOfAnyLibraryAreOnTheSameServerIfHostPortAndDatabaseAgree() {
        RedisConnectionFactory lettuce = new LettuceConnectionFactory(server(0));

        assertThat(List.of(
                        new LettuceConnectionFactory(server(0)) {},
                        new JedisConnectionFactory(server(0)),
                        redisson.single(port)))
                .allMatch(other -> RedisStore.refusal(other).isEmpty() && RedisStore.sameServer(lettuce, other));
        assertThat(List.of(
                        new JedisConnectionFactory(server(1)),
                        new LettuceConnectionFactory(server(1)),
                        new LettuceConnectionFactory("localhost", port),
                        redisson.single(Ports.free()),
                        new Routing(server(0))))
                .noneMatch(other -> RedisStore.sameServer(lettuce, other) || RedisStore.sameServer(other, lettuce));
    }

    @Test
    void withoutAStandaloneAddressAFactoryIsOnlyOnTheSameServerAsItself() {
        var cluster = new RedisClusterConfiguration(List.of(HOST + ':' + port));
        var sentinels = new RedisSentinelConfiguration("main", Set.of(HOST + ':' + port));
        List<RedisConnectionFactory> factories = List.of(
                new JedisConnectionFactory(cluster),
                new JedisConnectionFactory(sentinels),
                new LettuceConnectionFactory(cluster),
                new LettuceConnectionFactory(sentinels),
                new Routing(server(0)));

        assertThat(factories)
                .allSatisfy(one -> assertThat(factories)
                        .filteredOn(other -> RedisStore.sameServer(one, other))
                        .containsExactly(one));
    }

    private RedisStandaloneConfiguration server(int database) {
        var server = new RedisStandaloneConfiguration(HOST, port);
        server.setDatabase(database);
        return server;
    }

    private static void assertRefused(RedisConnectionFactory factory, String reason) {
        assertThat(RedisStore.refusal(factory).orElseThrow()).contains(reason);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedisStore.connect(factory, "app"))
                .withMessageContaining(reason);
    }
}
