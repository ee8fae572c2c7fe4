package io.cacheguard.application;

import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The pauses of one background job, which closing ends for good. */
final class Sleeper implements Subscription {

    private final Time time;
    private Scheduler.Timer timer = () -> {};
    private volatile boolean cancelled;

    Sleeper(Time time) {
        this.time = time;
    }

    /** Completes after the delay, or never if this is cancelled first or another pause takes its place. */
    synchronized CompletionStage<Void> sleep(Duration delay) {
        CompletableFuture<Void> woken = new CompletableFuture<>();
        if (!cancelled) {
            timer.cancel();
            timer = time.after(delay, () -> woken.complete(null));
        }
        return woken;
    }

    boolean cancelled() {
        return cancelled;
    }

    @Override
    public synchronized void cancel() {
        cancelled = true;
        timer.cancel();
    }
}
