package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.WaitAbortedException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways to take a {@link Read} from pause to pause. */
final class Drivers {

    private Drivers() {}

    /** Runs to the end on this thread, so that the caller's transaction, tenant and security context hold. */
    static void onThisThread(Read<?, ?> read) {
        block(read, pause -> true);
    }

    /** Stays on this thread until a load of its own is under way, which thus begins in the caller's context. */
    static CompletableFuture<Void> onThisThreadThen(Background.Strand strand, Read<?, ?> read) {
        return from(() -> block(read, pause -> !pause.forLoad()), strand, read);
    }

    /** Holds no thread while it waits. Loaders, codecs and the result's dependants run on the strand. */
    static CompletableFuture<Void> on(Background.Strand strand, Read<?, ?> read) {
        return from(read::look, strand, read);
    }

    /** Returns the first pause that is not to be waited for here, or null at the end. */
    private static Read.@Nullable Pause block(Read<?, ?> read, Predicate<Read.Pause> here) {
        Read.Pause pause = read.look();
        boolean failed = true;
        try {
            while (pause != null && here.test(pause)) {
                read.await(pause);
                pause = pause.then().get();
            }
            failed = false;
            return pause;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw read.aborted(Reason.INTERRUPTED);
        } catch (ExecutionException e) {
            throw new IllegalStateException("An adapter has broken its contract", e);
        } finally {
            if (failed) {
                read.abandon(requireNonNull(pause));
            }
        }
    }

    private static CompletableFuture<Void> from(
            Supplier<Read.@Nullable Pause> first, Background.Strand strand, Read<?, ?> read) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        return Stages.start(() -> {
            resumeAfter(first.get(), strand, read, end);
            return end;
        });
    }

    private static void resumeAfter(
            Read.@Nullable Pause pause, Background.Strand strand, Read<?, ?> read, CompletableFuture<Void> end) {
        if (pause == null) {
            end.complete(null);
            return;
        }
        Stages.always(
                pause.until(),
                () -> strand.run(() -> resume(pause, strand, read, end), reason -> {
                    read.abandon(pause);
                    end.completeExceptionally(reason instanceof RejectedExecutionException ? read.rejected() : reason);
                }));
    }

    private static void resume(
            Read.Pause ready, Background.Strand strand, Read<?, ?> read, CompletableFuture<Void> end) {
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
        resumeAfter(pause, strand, read, end);
    }
}
