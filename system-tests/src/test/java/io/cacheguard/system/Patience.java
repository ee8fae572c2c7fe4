package io.cacheguard.system;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;

/** How long tests wait for what must happen. It is below the default load limit, so that limit rescues no test. */
public final class Patience {

    public static final Duration LIMIT = Duration.ofSeconds(20);

    private Patience() {}

    public static ConditionFactory soon() {
        return await().atMost(LIMIT).pollInSameThread().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    public static <T> T resultOf(CompletableFuture<T> future) {
        return future.copy().orTimeout(LIMIT.toSeconds(), SECONDS).join();
    }
}
