package io.cacheguard.application;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A job of which one run goes on at a time. Its stages never fail. */
final class SingleRun {

    private final Supplier<CompletionStage<?>> job;
    private @Nullable CompletableFuture<Void> running;
    private boolean again;

    SingleRun(Supplier<CompletionStage<?>> job) {
        this.job = job;
    }

    /** Gives the end of the run that is going on, or else of a new one. */
    CompletionStage<Void> join() {
        return run(false);
    }

    /** Makes sure that a run begins after this call. */
    void again() {
        run(true);
    }

    private CompletionStage<Void> run(boolean afresh) {
        CompletableFuture<Void> run = new CompletableFuture<>();
        synchronized (this) {
            if (running != null) {
                again |= afresh;
                return running;
            }
            running = run;
            again = false;
        }
        Stages.always(Stages.start(() -> job.get().thenRun(() -> {})), () -> {
            boolean repeat = finish();
            run.complete(null);
            if (repeat) {
                again();
            }
        });
        return run;
    }

    private synchronized boolean finish() {
        running = null;
        return again;
    }
}
