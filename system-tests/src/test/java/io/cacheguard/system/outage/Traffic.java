package io.cacheguard.system.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Clients that each repeat a request, with a pause in between, until they are stopped. */
final class Traffic implements AutoCloseable {

    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final AtomicLong requests = new AtomicLong();
    private final List<Call<Void>> clients;
    private volatile boolean stopped;

    /** Starts the clients. The request is given its client's number. */
    Traffic(int count, Duration pause, IntConsumer request) {
        clients = Call.together(IntStream.range(0, count)
                .<Callable<Void>>mapToObj(client -> () -> repeat(() -> request.accept(client), pause))
                .toList());
    }

    long requests() {
        return requests.get();
    }

    /** Lets so many more requests end. */
    void runFor(int more) {
        long target = requests() + more;
        Patience.soon().until(() -> requests() >= target || !failures.isEmpty());
    }

    /** Lets the clients go on for so long, unless a request fails. */
    void runFor(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        Patience.soon().until(() -> System.nanoTime() - end >= 0 || !failures.isEmpty());
    }

    /** Stops the clients, and fails if any request has thrown. */
    @Override
    public void close() {
        stopped = true;
        Call.results(clients);
        assertThat(failures).as("the first failure of each client").isEmpty();
    }

    private Void repeat(Runnable request, Duration pause) {
        try {
            while (!stopped) {
                request.run();
                requests.incrementAndGet();
                LockSupport.parkNanos(pause.toNanos());
            }
        } catch (RuntimeException | AssertionError failure) {
            failures.add(failure);
        }
        return null;
    }
}
