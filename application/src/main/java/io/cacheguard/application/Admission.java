package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.OverloadedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.ratelimiter.RateLimiter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One load's way through an {@link OriginLimit}: its breaker, then its rate, then a free place. */
final class Admission {

    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

    /** Completes with nothing when the load may run, or else with why it is shed. */
    final CompletableFuture<Optional<OverloadedException>> verdict = new CompletableFuture<>();

    private final OriginLimit limit;
    private final String cache;
    private final Time time;
    private final AtomicBoolean over = new AtomicBoolean();
    private final CompletableFuture<Void> needed = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private boolean breakerAsked;

    Admission(OriginLimit limit, String cache, Time time) {
        this.limit = limit;
        this.cache = cache;
        this.time = time;
    }

    /**
     * Asks to run.
     *
     * @param dispensable whether the load can be done without, and so does not wait
     * @param nested whether it is part of a load that this limit's breaker has let through, perhaps as its only trial
     */
    void request(boolean dispensable, boolean nested) {
        if (!nested && !limit.breaker.map(CircuitBreaker::tryAcquirePermission).orElse(true)) {
            shed("the origin keeps failing", limit.breakerPause);
            return;
        }
        breakerAsked = !nested;
        Duration patience = dispensable ? Duration.ZERO : limit.maxWait;
        Duration turn = Duration.ofNanos(
                limit.rate.map(rate -> reserve(rate, dispensable)).orElse(0L));
        if (turn.isNegative() || turn.compareTo(patience) > 0) {
            shed("the origin's rate is used up", RETRY_AFTER);
        } else if (turn.isZero()) {
            takePlace(patience);
        } else {
            time.unlessDone(ended, turn, () -> takePlace(patience.minus(turn)));
        }
    }

    /** Lets the load run without a place, since someone who may have one is waiting for it. */
    void waive() {
        needed.complete(null);
    }

    /** Frees the place, and tells the breaker how the origin did. */
    void ran(@Nullable Throwable originFailure) {
        end(breaker -> {
            if (originFailure == null) {
                breaker.onSuccess(0, NANOSECONDS);
            } else {
                breaker.onError(0, NANOSECONDS, originFailure);
            }
        });
    }

    /** Gives back whatever the load got or is still to get, unless it ran. */
    void cancel() {
        end(CircuitBreaker::releasePermission);
    }

    private void end(Consumer<CircuitBreaker> report) {
        if (!over.getAndSet(true)) {
            limit.breaker.filter(_ -> breakerAsked).ifPresent(report);
            verdict.cancel(false);
            ended.complete(null);
        }
    }

    /** A reservation cannot be given back, so a load that would not wait for it makes none. */
    private static long reserve(RateLimiter rate, boolean dispensable) {
        return dispensable && rate.getMetrics().getAvailablePermissions() <= 0 ? -1 : rate.reservePermission();
    }

    private void takePlace(Duration patience) {
        CompletableFuture<Boolean> place = limit.places.request();
        Stages.always(ended, () -> {
            if (!place.complete(false) && place.join()) {
                limit.places.release();
            }
        });
        Stages.always(needed, () -> place.complete(false));
        if (patience.isZero()) {
            place.complete(false);
        } else {
            time.unlessDone(place, patience, () -> place.complete(false));
        }
        Stages.always(place, () -> {
            if (place.join() || needed.isDone()) {
                verdict.complete(Optional.empty());
            } else {
                shed("too many loads are running", RETRY_AFTER);
            }
        });
    }

    private void shed(String reason, Duration retryAfter) {
        verdict.complete(Optional.of(new OverloadedException(cache, reason, retryAfter)));
    }
}
