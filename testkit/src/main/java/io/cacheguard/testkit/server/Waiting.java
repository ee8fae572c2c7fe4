package io.cacheguard.testkit.server;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** Waits for servers to answer, or to agree on something. */
final class Waiting {
    private static final Duration LIMIT = Duration.ofSeconds(90);

    private Waiting() {}

    static void until(String what, Callable<Boolean> condition) {
        until(what, condition, met -> met);
    }

    static <T> T until(String what, Callable<T> value, Predicate<T> wanted) {
        return polling(what).until(value, wanted);
    }

    /** Makes the call again for as long as it fails in a way that passes. */
    static <T> T through(Predicate<Throwable> passing, Callable<T> call) {
        return polling("an answer").ignoreExceptionsMatching(passing).until(call, answer -> true);
    }

    private static ConditionFactory polling(String what) {
        return await(what)
                .atMost(LIMIT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .dontCatchUncaughtExceptions();
    }
}
