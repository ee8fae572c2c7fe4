package io.cacheguard.springtests;

import static io.cacheguard.springtests.Threads.inBackground;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitFor;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;

/** Holds a method in the middle of its work until the scenario lets it go on. */
final class Gate {

    private final CountDownLatch arrived = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);

    /**
     * Makes the call in the background, does the other work while that call is in {@link #pass}, and then returns the call's
     * result.
     */
    static <T> T during(Function<Gate, T> call, Runnable meanwhile) {
        Gate gate = new Gate();
        CompletableFuture<T> result = inBackground(() -> {
            try {
                return call.apply(gate);
            } finally {
                gate.arrived.countDown();
            }
        });
        try {
            waitFor(gate.arrived);
            meanwhile.run();
        } finally {
            gate.opened.countDown();
        }
        return resultOf(result);
    }

    <T> T pass(T value) {
        arrived.countDown();
        waitFor(opened);
        return value;
    }
}
