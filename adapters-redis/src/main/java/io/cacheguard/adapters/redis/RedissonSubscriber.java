package io.cacheguard.adapters.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.RedissonTopic;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Subscribes once Redis can be reached. From then on Redisson restores the subscription by itself. It uses Redisson's topics,
 * since ending a subscription of Spring Data's would end those of every other store on the same client.
 */
final class RedissonSubscriber implements BlockingDriver.Subscriber {

    private static final Logger LOG = LoggerFactory.getLogger(RedissonSubscriber.class);

    private final Redisson client;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    RedissonSubscriber(RedissonClient client, Channels channels) {
        this.client = (Redisson) client;
        BlockingCalls.THREADS.newThread(() -> listenUntilClosed(channels)).start();
    }

    @Override
    public CompletionStage<?> firstAttempt() {
        return firstAttempt;
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void listenUntilClosed(Channels channels) {
        List<Runnable> removals = new ArrayList<>();
        try {
            for (var channel : channels.receivers().entrySet()) {
                while (!subscribe(channel.getKey(), channel.getValue(), removals)) {
                    firstAttempt.complete(null);
                    if (closed.await(Link.CONNECT_EVERY.toMillis(), MILLISECONDS)) {
                        return;
                    }
                }
            }
            firstAttempt.complete(null);
            closed.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            removals.forEach(Runnable::run);
        }
    }

    private boolean subscribe(String channel, Consumer<byte[]> receiver, List<Runnable> removals) {
        try {
            // A raw topic, because the application's NameMapper is not applied to what the scripts publish.
            RTopic topic = RedissonTopic.createRaw(ByteArrayCodec.INSTANCE, client.getCommandExecutor(), channel);
            int listener = topic.addListener(byte[].class, (_, message) -> receiver.accept(message));
            removals.add(() -> unsubscribe(topic, listener));
            return true;
        } catch (RuntimeException e) {
            LOG.debug("Cannot subscribe to Redis", e);
            return false;
        }
    }

    private static void unsubscribe(RTopic topic, int listener) {
        try {
            topic.removeListener(listener);
        } catch (RuntimeException e) {
            LOG.debug("Cannot unsubscribe from Redis", e);
        }
    }
}
