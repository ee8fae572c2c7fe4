package io.cacheguard.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;

/** A call that runs on a thread of its own. */
public final class Call<T> {

    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Thread thread;
    private volatile boolean begun;

    private Call(CountDownLatch go, Callable<T> action) {
        thread = new Thread(
                () -> {
                    try {
                        go.await();
                        begun = true;
                        outcome.complete(action.call());
                    } catch (Throwable failure) {
                        outcome.completeExceptionally(failure);
                    }
                },
                "caller");
        thread.setDaemon(true);
        thread.start();
    }

    public static <T> Call<T> start(Callable<T> action) {
        return new Call<>(new CountDownLatch(0), action);
    }

    /** Starts the action on so many threads at once. */
    public static <T> List<Call<T>> start(int threads, Callable<T> action) {
        return together(Collections.nCopies(threads, action));
    }

    /** Lets the actions begin only when all have their threads. */
    public static <T> List<Call<T>> together(List<Callable<T>> actions) {
        CountDownLatch go = new CountDownLatch(1);
        List<Call<T>> calls =
                actions.stream().map(action -> new Call<>(go, action)).toList();
        go.countDown();
        return calls;
    }

    public static <T> List<T> results(List<Call<T>> calls) {
        return calls.stream().map(Call::result).toList();
    }

    static List<Optional<Object>> blockers(List<? extends Call<?>> calls) {
        return calls.stream()
                .<Optional<Object>>map((Call<?> call) -> call.blocker())
                .toList();
    }

    /** Waits until every call has begun, while none has ended. */
    static <T> void awaitOverlap(List<Call<T>> calls) {
        Patience.soon().until(() -> calls.stream().allMatch(call -> call.begun));
        assertThat(calls).noneMatch(Call::isDone);
    }

    public T result() {
        return Patience.resultOf(outcome);
    }

    /** Waits for the call to end, and returns what it threw, or null. */
    Throwable failure() {
        return Patience.resultOf(outcome.handle((value, failure) -> failure));
    }

    public boolean isDone() {
        return outcome.isDone();
    }

    /** Returns an object that stands for the call's present wait, or nothing if it runs or has been woken. */
    private Optional<Object> blocker() {
        Object blocker = begun ? LockSupport.getBlocker(thread) : null;
        boolean woken = blocker instanceof ForkJoinPool.ManagedBlocker wait && wait.isReleasable();
        return woken ? Optional.empty() : Optional.ofNullable(blocker);
    }

    void interrupt() {
        thread.interrupt();
    }
}
