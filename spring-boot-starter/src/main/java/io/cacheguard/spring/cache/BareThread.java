package io.cacheguard.spring.cache;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Shows what the application's code gives on a thread that has no tenant, as the guard's background threads have none. */
final class BareThread {
    private static final Executor NEW =
            task -> new Thread(null, task, "cacheguard-probe", 0, /* inheritThreadLocals= */ false).start();

    private BareThread() {}

    static <T> T ask(Supplier<T> question, T ifItThrows) {
        return CompletableFuture.supplyAsync(question, NEW)
                .exceptionally(needsATenant -> ifItThrows)
                .join();
    }
}
