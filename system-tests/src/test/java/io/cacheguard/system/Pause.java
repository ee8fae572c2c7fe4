package io.cacheguard.system;

import java.util.concurrent.CompletableFuture;

/** A point at which a thread stops until the test lets it go on. */
public final class Pause {

    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    public <T> T with(T value) {
        reached.complete(null);
        Patience.resultOf(ended);
        return value;
    }

    public void awaitReached() {
        Patience.resultOf(reached);
    }

    public void end() {
        ended.complete(null);
    }
}
