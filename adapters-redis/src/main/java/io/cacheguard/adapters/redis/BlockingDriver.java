package io.cacheguard.adapters.redis;

import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** A client library that the store reaches through Spring Data's blocking {@code RedisConnection}. */
interface BlockingDriver extends Driver {

    /** Keeps a subscription alive until it is closed. */
    interface Subscriber extends AutoCloseable {

        /** Ends when the first attempt to subscribe has ended, either way. */
        CompletionStage<?> firstAttempt();

        @Override
        void close();
    }

    /** Returns a factory for commands. It may block, and throw if Redis is down. */
    RedisConnectionFactory open();

    /** Ends the use of what {@link #open} gave. */
    void release(RedisConnectionFactory factory);

    /** Begins to subscribe in the background. */
    Subscriber subscribe(Channels channels);

    @Override
    default Link connect(KeyLayout layout, Map<String, Consumer<byte[]>> channels, Runnable disconnected) {
        return new BlockingLink(this, layout, subscribe(new Channels(channels)));
    }
}
