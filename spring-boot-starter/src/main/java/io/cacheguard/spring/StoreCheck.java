package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.SharedCaches;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Finds out whether Redis lets the guard work. One that answers the application and refuses the guard, as by its access rules, is no
 * outage: the caches stay Spring's until that changes. It is public for the starter's own use only.
 */
public final class StoreCheck {
    private static final Logger LOG = LoggerFactory.getLogger(StoreCheck.class);
    private static final Duration FIRST_ANSWER_LIMIT = Duration.ofSeconds(3);
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);

    private final @Nullable SharedCaches engine;
    private volatile String refusal = "";

    public StoreCheck(CacheGuards node, @Nullable RedisConnectionFactory applications) {
        this.engine = node.shared().orElse(null);
        if (engine == null) {
            refusal = "the application's own CacheStore cannot hold Spring's entries";
        } else if (applications != null && engine.check().isPresent()) {
            CompletableFuture<Void> firstAnswer = new CompletableFuture<>();
            Thread.startVirtualThread(() -> keepChecking(engine, applications, firstAnswer));
            firstAnswer
                    .completeOnTimeout(null, FIRST_ANSWER_LIMIT.toMillis(), MILLISECONDS)
                    .join();
        }
    }

    /** Returns why the caches are Spring's just now; empty if they are not. */
    public String refusal() {
        return refusal;
    }

    /** Returns the node's shared caches, which it has unless its store is the application's own. */
    public SharedCaches engine() {
        return requireNonNull(engine);
    }

    private void keepChecking(
            SharedCaches engine, RedisConnectionFactory applications, CompletableFuture<Void> answered) {
        while (!engine.isClosed()) {
            // The guard connects in the background, so it gets a moment after Redis has come back.
            boolean redisWasUp = answers(applications);
            Optional<String> failure = engine.check();
            if (failure.isEmpty()) {
                refusal = "";
                break;
            } else if (redisWasUp
                    && refusal.isEmpty()
                    && (!answered.isDone() || failsAgain(engine))
                    && answers(applications)) {
                refusal = "Redis answers the application but not the guard: " + failure.get();
                LOG.warn("The Redis caches are left to Spring, since {}", refusal);
            }
            answered.complete(null);
            LockSupport.parkNanos(CHECK_EVERY.toNanos());
        }
        answered.complete(null);
    }

    private static boolean failsAgain(SharedCaches engine) {
        LockSupport.parkNanos(CHECK_EVERY.toNanos());
        return engine.check().isPresent();
    }

    private static boolean answers(RedisConnectionFactory factory) {
        try (RedisConnection connection = factory.getConnection()) {
            connection.ping();
            return true;
        } catch (RuntimeException _) {
            return false;
        }
    }
}
