package io.cacheguard.adapters.topology;

import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class OverTlsTest extends TopologyContract {
    private static final int DATABASE = 3;

    private final int port = Ports.free();
    private final SslOptions keys;

    @AutoClose
    private final RedisServer redis;

    OverTlsTest(@TempDir Path folder) throws Exception {
        super("with a database other than 0");
        SelfSigned certificate = new SelfSigned(folder);
        keys = certificate.trusting();
        redis = certificate.startRedis(port);
    }

    @Override
    List<RedisServer> servers() {
        return List.of(redis);
    }

    @Override
    int database() {
        return DATABASE;
    }

    @Override
    LettuceConnectionFactory settings(DocumentedUser user) {
        var server = new RedisStandaloneConfiguration("localhost", port);
        server.setDatabase(DATABASE);
        return new LettuceConnectionFactory(
                user.signIn(server),
                LettuceClientConfiguration.builder()
                        .clientOptions(ClientOptions.builder().sslOptions(keys).build())
                        .clientName("shop")
                        .useSsl()
                        .build());
    }

    @Test
    void theStoreAlsoWorksOnJedis() throws Exception {
        var server = new RedisStandaloneConfiguration("localhost", port);
        server.setDatabase(DATABASE);
        var context = (JdkSslContext)
                keys.createSslContextBuilder().sslProvider(SslProvider.JDK).build();

        Exchange.check(new JedisConnectionFactory(
                jedisUser.signIn(server),
                JedisClientConfiguration.builder()
                        .useSsl()
                        .sslSocketFactory(context.context().getSocketFactory())
                        .build()));
    }
}
