package io.cacheguard.bootstrap.drill;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BackendException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Bounds every wait of a drill. A drill that cannot go on fails, since its figures would mislead. */
final class Patience {
    private static final Duration LIMIT = Duration.ofSeconds(8);

    private Patience() {}

    static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().get(LIMIT.toMillis(), MILLISECONDS);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof BackendException) {
                throw gaveUp("the store is out of reach", failure);
            }
            throw failure.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failure);
        } catch (TimeoutException timeout) {
            throw gaveUp(
                    "a step took over %d s, so the store or this node is stalled".formatted(LIMIT.toSeconds()),
                    timeout);
        } catch (InterruptedException interruption) {
            throw interrupted(interruption);
        }
    }

    static RuntimeException interrupted(InterruptedException interruption) {
        Thread.currentThread().interrupt();
        return gaveUp("it was interrupted", interruption);
    }

    private static RuntimeException gaveUp(String reason, Exception cause) {
        return new DrillFailedException("The drill was given up: " + reason, cause);
    }
}
