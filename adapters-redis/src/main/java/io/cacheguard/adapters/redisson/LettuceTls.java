package io.cacheguard.adapters.redisson;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLEngine;
import org.redisson.client.NettyHook;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;

/**
 * Gives Redisson's connections the trust, client certificate and verification that Lettuce's have. Lettuce does not
 * hand out the keys of an SSL bundle, only a context made of them, so Redisson's TLS handler is swapped for one from it.
 */
final class LettuceTls implements NettyHook {

    private final SslContext context;

    LettuceTls(LettuceClientConfiguration client) {
        SslOptions options =
                client.getClientOptions().map(ClientOptions::getSslOptions).orElseGet(SslOptions::create);
        try {
            SslContextBuilder builder = options.createSslContextBuilder();
            builder.endpointIdentificationAlgorithm(client.getVerifyMode() == SslVerifyMode.FULL ? "HTTPS" : null);
            if (client.getVerifyMode() == SslVerifyMode.NONE) {
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
            }
            this.context = builder.build();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException("The TLS settings for Redis cannot be used: " + e, e);
        }
    }

    @Override
    public void afterBoostrapInitialization(Bootstrap bootstrap) {}

    @Override
    public void afterChannelInitialization(Channel channel) {
        SslHandler redissons = channel.pipeline().get(SslHandler.class);
        SSLEngine peer = redissons.engine();
        channel.pipeline()
                .replace(redissons, "tls", context.newHandler(channel.alloc(), peer.getPeerHost(), peer.getPeerPort()));
    }
}
