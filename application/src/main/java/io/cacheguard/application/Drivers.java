package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.WaitAbortedException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The two ways to take a {@link Read} from pause to pause. */
final class Drivers {

    private Drivers() {}

    /** Runs to the end on this thread, so that the caller's transaction, tenant and security context hold. */
    static void onThisThread(Read<?, ?> read) {
        Read.Pause pause = read.look();
        try {
            while (pause != null) {
                pause.until().get();
                pause = pause.then().get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw read.aborted(Reason.INTERRUPTED);
        } catch (ExecutionException e) {
            throw new IllegalStateException("An adapter has broken its contract", e);
        } finally {
            if (pause != null) {
                read.abandon(pause);
            }
        }
    }

    /** Holds no thread while it waits. Loaders, codecs and the result's dependants run on the executor. */
    static CompletableFuture<Void> on(Executor executor, Read<?, ?> read) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        return Stages.start(() -> {
            resumeAfter(read.look(), executor, read, end);
            return end;
        });
    }

    private static void resumeAfter(
            Read.@Nullable Pause pause, Executor executor, Read<?, ?> read, CompletableFuture<Void> end) {
        if (pause == null) {
            end.complete(null);
            return;
        }
        Stages.always(pause.until(), () -> {
            try {
                executor.execute(() -> resume(pause, executor, read, end));
            } catch (RejectedExecutionException full) {
                read.abandon(pause);
                end.completeExceptionally(read.rejected());
            }
        });
    }

    private static void resume(Read.Pause ready, Executor executor, Read<?, ?> read, CompletableFuture<Void> end) {
        Read.Pause pause = ready;
        try {
            while (pause != null && pause.until().isDone()) {
                pause.until().join();
                pause = pause.then().get();
            }
        } catch (Throwable failure) {
            read.abandon(requireNonNull(pause));
            end.completeExceptionally(failure);
            return;
        }
        resumeAfter(pause, executor, read, end);
    }
}
