package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.time.Scheduler;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds every call to one backend in time, and stops calling while the backend keeps failing. */
final class Breaker {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int FAILURES_IN_A_ROW = 4;
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final CacheEvent.Backend backend;
    private final Deadlines timeouts;
    private final Deadlines patientTimeouts;
    private final Events events;
    private final CircuitBreaker circuit;
    private final BackendException paused;
    private final AtomicBoolean out = new AtomicBoolean();
    private volatile Throwable lastFailure;
    private volatile boolean probeFailed;
    private volatile boolean lastSucceeded;

    Breaker(CacheEvent.Backend backend, Deadlines timeouts, Deadlines patientTimeouts, Time time, Events events) {
        this.backend = backend;
        this.timeouts = timeouts;
        this.patientTimeouts = patientTimeouts;
        this.events = events;
        this.paused = new BackendException("The " + name() + " keeps failing, and is left alone for a moment");
        this.lastFailure = paused;
        InstantSource clock = () -> Instant.EPOCH.plusNanos(time.now());
        this.circuit = CircuitBreaker.of(
                name(),
                CircuitBreakerConfig.custom()
                        .slidingWindowSize(FAILURES_IN_A_ROW)
                        .minimumNumberOfCalls(FAILURES_IN_A_ROW)
                        .failureRateThreshold(100)
                        .waitDurationInOpenState(PAUSE)
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .clock(clock.withZone(ZoneOffset.UTC))
                        .build());
        circuit.getEventPublisher().onStateTransition(event -> report(event.getStateTransition()));
    }

    /** Returns the timeout of writes and renewals, which lose more than a read does by giving up. */
    static Duration patient(Duration timeout) {
        return timeout.plus(timeout.dividedBy(4));
    }

    /** Makes the call, unless the backend keeps failing. */
    <T> CompletableFuture<T> call(Supplier<? extends CompletionStage<T>> operation) {
        return call(operation, late -> {});
    }

    /** Like {@link #call(Supplier)}, with a way to undo a result that comes after its timeout. */
    <T> CompletableFuture<T> call(Supplier<? extends CompletionStage<T>> operation, Consumer<T> undo) {
        return circuit.tryAcquirePermission() ? bounded(operation, timeouts, undo, this::count) : failedFuture(paused);
    }

    /** Makes the call however the backend has fared, for calls that are worth a whole timeout. */
    <T> CompletableFuture<T> insist(Supplier<? extends CompletionStage<T>> operation) {
        return bounded(operation, patientTimeouts, late -> {}, failure -> {});
    }

    /** Like {@link #insist}, for a call that is made at a steady pace, and so tells when an outage begins and ends. */
    <T> CompletableFuture<T> probe(Supplier<? extends CompletionStage<T>> operation) {
        return bounded(operation, patientTimeouts, late -> {}, failure -> {
            if (failure != null) {
                probeFailed = true;
                outageBegan(failure);
            } else if (probeFailed) {
                probeFailed = false;
                circuit.reset();
                outageEnded();
            }
        });
    }

    private <T> CompletableFuture<T> bounded(
            Supplier<? extends CompletionStage<T>> operation,
            Deadlines limit,
            Consumer<T> undo,
            Consumer<@Nullable Throwable> counter) {
        CompletableFuture<T> reply = Stages.start(operation);
        CompletableFuture<T> result = new CompletableFuture<>();
        // Whichever of the reply and the timeout comes first is counted, before the caller hears of it.
        AtomicBoolean over = new AtomicBoolean();
        BiPredicate<@Nullable T, @Nullable Throwable> end = (value, failure) -> {
            if (over.getAndSet(true)) {
                return false;
            }
            counter.accept(failure);
            return failure == null ? result.complete(value) : result.completeExceptionally(failure);
        };
        Scheduler.Timer timer = reply.isDone()
                ? () -> {}
                : limit.set(() -> {
                    var _ = end.test(null, timedOut(limit.length));
                });
        Stages.whenDone(reply, (value, failure) -> {
            timer.cancel();
            if (!end.test(value, failure) && failure == null) {
                undo.accept(value);
            }
        });
        return result;
    }

    private void count(@Nullable Throwable failure) {
        if (failure != null) {
            lastFailure = failure;
            lastSucceeded = false;
            circuit.onError(0, NANOSECONDS, failure);
        } else if (!lastSucceeded || circuit.getState() != CircuitBreaker.State.CLOSED) {
            // One success ends a row of failures, and counting more would only make callers contend.
            lastSucceeded = true;
            circuit.onSuccess(0, NANOSECONDS);
        }
    }

    private void report(CircuitBreaker.StateTransition transition) {
        if (transition.getToState() == CircuitBreaker.State.OPEN) {
            outageBegan(lastFailure);
        } else if (transition.getToState() == CircuitBreaker.State.CLOSED) {
            outageEnded();
        }
    }

    private void outageBegan(Throwable failure) {
        if (!out.getAndSet(true)) {
            Throwable cause = Stages.bare(failure);
            LOG.warn("The cache's {} is out of reach; calls go on without it: {}", name(), cause.toString());
            events.publish(new CacheEvent.OutageBegan(backend, cause));
        }
    }

    private void outageEnded() {
        if (out.getAndSet(false)) {
            LOG.info("The cache's {} is back", name());
            events.publish(new CacheEvent.OutageEnded(backend));
        }
    }

    private BackendException timedOut(Duration limit) {
        return new BackendException("The %s did not answer within %d ms".formatted(name(), limit.toMillis()));
    }

    private String name() {
        return backend.name().toLowerCase(Locale.ROOT);
    }
}
