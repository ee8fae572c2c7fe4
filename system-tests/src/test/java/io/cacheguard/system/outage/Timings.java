package io.cacheguard.system.outage;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** When requests began, on {@link System#nanoTime}, and how long they took. */
final class Timings {

    private record Timing(long began, long took) {}

    /** The durations of at least one request, in ascending order. */
    record Sample(List<Duration> sorted) {

        Duration percentile(int percent) {
            return sorted.get((sorted.size() - 1) * percent / 100);
        }

        Duration slowest() {
            return percentile(100);
        }

        Duration mean() {
            return sorted.stream().reduce(Duration.ZERO, Duration::plus).dividedBy(sorted.size());
        }

        @Override
        public String toString() {
            return "%d, taking %d ms on average, %d ms at the 95th percentile and %d ms at most"
                    .formatted(
                            sorted.size(),
                            mean().toMillis(),
                            percentile(95).toMillis(),
                            slowest().toMillis());
        }
    }

    private final Queue<Timing> timings = new ConcurrentLinkedQueue<>();

    <T> T time(Supplier<T> request) {
        long began = System.nanoTime();
        T result = request.get();
        timings.add(new Timing(began, System.nanoTime() - began));
        return result;
    }

    /** Returns the requests that began in this period. */
    Sample between(long from, long until) {
        return new Sample(timings.stream()
                .filter(timing -> timing.began() - from >= 0 && timing.began() - until < 0)
                .map(timing -> Duration.ofNanos(timing.took()))
                .sorted()
                .toList());
    }
}
