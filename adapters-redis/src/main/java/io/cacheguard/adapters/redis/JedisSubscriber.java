package io.cacheguard.adapters.redis;

import static io.cacheguard.adapters.redis.Link.SILENCE_LIMIT;

import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.Subscription;
import org.springframework.data.redis.connection.SubscriptionListener;

/**
 * Keeps a Jedis subscription alive. Jedis reads messages on the thread that subscribes, and neither reconnects nor notices a
 * half-open connection. So a second thread watches the reader, and interrupts it when it has heard nothing for too long,
 * which closes the socket of a virtual thread.
 */
final class JedisSubscriber implements BlockingDriver.Subscriber {

    private static final Logger LOG = LoggerFactory.getLogger(JedisSubscriber.class);
    private static final Duration PING_EVERY = Duration.ofSeconds(1);

    private final Ticker ticker = Ticker.system();
    private final JedisDriver driver;
    private final Channels channels;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private final Thread watcher;

    JedisSubscriber(JedisDriver driver, Channels channels) {
        this.driver = driver;
        this.channels = channels;
        this.watcher = BlockingCalls.THREADS.newThread(this::keepSubscribed);
        watcher.start();
    }

    @Override
    public CompletionStage<?> firstAttempt() {
        return firstAttempt;
    }

    @Override
    public void close() {
        watcher.interrupt();
    }

    private void keepSubscribed() {
        try {
            while (true) {
                try {
                    subscribeOnNewFactory();
                } catch (RuntimeException e) {
                    LOG.debug("Cannot subscribe to Redis", e);
                }
                firstAttempt.complete(null);
                Thread.sleep(Link.CONNECT_EVERY);
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Jedis can return a connection to its pool while it is still subscribed, so no pool outlives a subscription. */
    private void subscribeOnNewFactory() throws InterruptedException {
        RedisConnectionFactory factory = driver.open();
        try {
            Reader reader;
            do {
                reader = new Reader(factory.getConnection());
                watch(reader);
                firstAttempt.complete(null);
                Thread.sleep(reader.subscribed ? Duration.ZERO : Link.CONNECT_EVERY);
            } while (!reader.subscribed);
        } finally {
            driver.release(factory);
        }
    }

    private void watch(Reader reader) throws InterruptedException {
        Thread thread = BlockingCalls.THREADS.newThread(reader);
        thread.start();
        try {
            while (!thread.join(PING_EVERY) && ticker.nanos() - reader.heardAt < SILENCE_LIMIT.toNanos()) {
                reader.ping();
            }
        } finally {
            thread.interrupt();
        }
    }

    /** One subscription, which lasts for as long as {@link #run} does. */
    private final class Reader implements Runnable, MessageListener, SubscriptionListener {

        private final RedisConnection connection;
        volatile long heardAt = ticker.nanos();
        volatile boolean subscribed;

        Reader(RedisConnection connection) {
            this.connection = connection;
        }

        @Override
        public void run() {
            try {
                connection.subscribe(this, channels.names());
            } catch (RuntimeException e) {
                LOG.debug("The subscription to Redis has ended", e);
            }
        }

        /** Spring's subscription has no {@code PING}, but Redis also confirms a channel that is subscribed again. */
        void ping() {
            Subscription subscription = connection.getSubscription();
            if (subscribed && subscription != null) {
                subscription.subscribe(channels.names()[0]);
            }
        }

        @Override
        public void onChannelSubscribed(byte[] channel, long count) {
            heardAt = ticker.nanos();
            subscribed = true;
            if (count == channels.receivers().size()) {
                firstAttempt.complete(null);
            }
        }

        @Override
        public void onMessage(Message message, byte @Nullable [] pattern) {
            heardAt = ticker.nanos();
            channels.deliver(message);
        }
    }
}
