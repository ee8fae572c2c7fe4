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
        }
        drive(run);
        return run;
    }

    /** A loop, since a job may end at once and be wanted again at once. */
    private void drive(@Nullable CompletableFuture<Void> first) {
        for (CompletableFuture<Void> run = first; run != null; run = finish(run)) {
            CompletableFuture<Void> work = Stages.start(() -> job.get().thenRun(() -> {}));
            if (!work.isDone()) {
                CompletableFuture<Void> waiting = run;
                Stages.always(work, () -> drive(finish(waiting)));
                return;
            }
        }
    }

    /** Ends the run, and returns the next if one is wanted. */
    private @Nullable CompletableFuture<Void> finish(CompletableFuture<Void> run) {
        CompletableFuture<Void> next;
        synchronized (this) {
            next = again ? new CompletableFuture<>() : null;
            running = next;
            again = false;
        }
        run.complete(null);
        return next;
    }
}
