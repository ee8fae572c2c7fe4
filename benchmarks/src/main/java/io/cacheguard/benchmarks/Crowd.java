package io.cacheguard.benchmarks;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Threads that start their work at the same moment. */
final class Crowd implements AutoCloseable {

    private static final Duration LIMIT = Duration.ofMinutes(2);

    /** The work of one thread, which is told its number. */
    interface Work<T> {
        T run(int thread) throws Exception;
    }

    /** Operations, and the times of the first one's start and the last one's end. */
    record Span(long start, long end, long operations) {
        Span join(Span other) {
            return new Span(Math.min(start, other.start), Math.max(end, other.end), operations + other.operations);
        }

        double perSecond() {
            return operations * 1e9 / (end - start);
        }
    }

    private final int size;
    private final ExecutorService threads;

    Crowd(int size) {
        this(
                size,
                new ThreadFactoryBuilder()
                        .setNameFormat("caller-%d")
                        .setDaemon(true)
                        .build());
    }

    private Crowd(int size, ThreadFactory factory) {
        this.size = size;
        threads = Executors.newFixedThreadPool(size, factory);
    }

    static Crowd virtual(int size) {
        return new Crowd(size, Thread.ofVirtual().name("caller-", 0).factory());
    }

    static String describe(int size) {
        return size == 1 ? "one thread" : size + " threads";
    }

    /** Has every thread repeat the step, which returns its number of operations, for about the given time. */
    Span repeat(Duration length, Work<Integer> step) throws InterruptedException, ExecutionException, TimeoutException {
        long deadline = System.nanoTime() + length.toNanos();
        List<Span> spans = run(thread -> {
            long start = System.nanoTime();
            long operations = 0;
            do {
                operations += step.run(thread);
            } while (System.nanoTime() - deadline < 0);
            return new Span(start, System.nanoTime(), operations);
        });
        return spans.stream().reduce(Span::join).orElseThrow();
    }

    /** Returns every thread's result. It throws if one fails, or is not done within the limit. */
    <T> List<T> run(Work<T> work) throws InterruptedException, ExecutionException, TimeoutException {
        CountDownLatch ready = new CountDownLatch(size);
        List<Callable<T>> tasks = IntStream.range(0, size)
                .<Callable<T>>mapToObj(thread -> () -> {
                    ready.countDown();
                    ready.await();
                    return work.run(thread);
                })
                .toList();
        List<T> results = new ArrayList<>();
        for (Future<T> result : threads.invokeAll(tasks, LIMIT.toSeconds(), TimeUnit.SECONDS)) {
            if (result.isCancelled()) {
                throw new TimeoutException("A round took longer than " + LIMIT);
            }
            results.add(result.get());
        }
        return results;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
