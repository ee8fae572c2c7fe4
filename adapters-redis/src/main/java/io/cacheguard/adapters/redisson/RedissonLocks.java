package io.cacheguard.adapters.redisson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.lettuce.core.codec.Base16;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Locks on Redisson's {@code RLock}, renewed by its watchdog, under {@code cacheguard:<namespace>:redisson:<hash>}. A
 * lock that was lost is reported within one hold time. At rest, each open instance has one key.
 */
public final class RedissonLocks implements LockProvider {

    /** How many names may be tried or held at once. It also bounds Redisson's queue for a connection. */
    static final int MAX_NAMES = 16_384;

    private static final Duration SHORTEST_HOLD_TIME = Duration.ofMillis(500);
    private static final int START_LIMIT_SECONDS = 4;
    private static final int RELEASE_LIMIT_MILLIS = 1000;

    private final AtomicLong owners = new AtomicLong();
    private final AtomicBoolean anchored = new AtomicBoolean();
    private final Semaphore room = new Semaphore(MAX_NAMES);
    private final Set<Contender> contenders = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService background =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("cacheguard-redisson", true));
    private final String keyPrefix;
    private final Connector connector;

    private RedissonLocks(Config config, String namespace) {
        this.keyPrefix = "cacheguard:" + URLEncoder.encode(namespace, UTF_8) + ":redisson:";
        this.connector = new Connector(config, background);
    }

    /**
     * Connects a Redisson client of its own, waiting at most 4 s. If Redis is out of reach, now or later, tries fail until
     * it is back.
     *
     * @param settings tells the servers (standalone, Sentinel, Cluster or master and replicas), database, user, password
     *     and TLS; it need not be started, and none of its connections is used
     * @param namespace what the nodes of one application share
     * @param holdTime the watchdog's timeout
     * @throws IllegalArgumentException if a setting is malformed, or is one that Redisson cannot follow
     */
    public static RedissonLocks connect(LettuceConnectionFactory settings, String namespace, Duration holdTime) {
        // The watchdog renews after a third of it, on a timer that ticks every 100 ms.
        if (Settings.duration("holdTime", holdTime).compareTo(SHORTEST_HOLD_TIME) < 0) {
            throw new IllegalArgumentException("holdTime must be at least 500 ms, but is " + holdTime);
        }
        RedissonLocks locks =
                new RedissonLocks(ClientConfig.from(settings, holdTime), Settings.name("namespace", namespace));
        locks.connector
                .open()
                .thenCompose(attempted -> locks.anchorWatchdog())
                .orTimeout(START_LIMIT_SECONDS, SECONDS)
                .exceptionally(outOfReach -> null)
                .join();
        locks.lookAfterLocksEvery(holdTime.dividedBy(3));
        return locks;
    }

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        RedissonClient client;
        try {
            client = connector.client();
        } catch (BackendException e) {
            return failedFuture(e);
        }
        if (!room.tryAcquire(names.size())) {
            return failedFuture(new BackendException("More than " + MAX_NAMES + " Redisson locks are wanted at once"));
        }
        Map<String, HeldLock> granted = new ConcurrentHashMap<>();
        CompletableFuture<?>[] outcomes =
                names.stream().map(name -> contend(client, name, granted)).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(outcomes).thenApply(all -> granted).whenComplete((locks, failure) -> {
            if (failure != null) {
                granted.values().forEach(HeldLock::release);
            }
        });
    }

    @Override
    public void close() {
        background.shutdownNow();
        // A client that is shutting down drops the commands that it has not sent yet.
        CompletableFuture.allOf(contenders.stream().map(Contender::giveUp).toArray(CompletableFuture<?>[]::new))
                .orTimeout(RELEASE_LIMIT_MILLIS, MILLISECONDS)
                .exceptionally(leftToExpire -> null)
                .join();
        connector.close();
    }

    private CompletableFuture<Void> contend(RedissonClient client, String name, Map<String, HeldLock> granted) {
        Contender contender = new Contender(client.getLock(key(name)), owners.incrementAndGet(), this::forget);
        contenders.add(contender);
        return contender.contend().thenAccept(won -> {
            if (won) {
                granted.put(name, contender);
            }
        });
    }

    /** The key has no braces, so Redisson wraps it in a pair to keep the lock's other keys in its Cluster slot. */
    private String key(String name) {
        // Code units, since every charset turns all lone surrogates into the same bytes.
        ByteBuffer units = ByteBuffer.allocate(name.length() * Character.BYTES);
        units.asCharBuffer().put(name);
        return keyPrefix + Base16.digest(units.array());
    }

    private void forget(Contender contender) {
        contenders.remove(contender);
        room.release();
    }

    private void lookAfterLocksEvery(Duration period) {
        Duration patience = period.multipliedBy(2);
        var _ = background.scheduleWithFixedDelay(
                () -> {
                    contenders.forEach(contender -> contender.verify(patience));
                    anchorWatchdog();
                },
                period.toMillis(),
                period.toMillis(),
                MILLISECONDS);
    }

    /**
     * Holds one lock at all times. Whenever the watchdog goes from no locks to one, it starts another timer, and each
     * timer goes on while any lock is held: after a run of short locks, a long one is renewed thousands of times a
     * second. Taking this lock also loads the classes and scripts that the first real try would wait for.
     */
    private CompletionStage<?> anchorWatchdog() {
        if (!anchored.compareAndSet(false, true)) {
            return completedFuture(null);
        }
        CompletionStage<Map<String, HeldLock>> taken =
                tryLock(List.of(UUID.randomUUID().toString()));
        taken.thenCompose(locks -> locks.values().iterator().next().lost())
                .whenComplete((lost, failure) -> anchored.set(false));
        return taken;
    }
}
