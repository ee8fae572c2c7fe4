package io.cacheguard.application;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.cacheguard.domain.admin.HotKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Counts a sample of one cache's reads by key, while somebody keeps asking for the busiest. */
final class HotKeys {

    private static final Duration WINDOW = Duration.ofSeconds(5);
    private static final Duration INTEREST = Duration.ofMinutes(1);

    /** After so many samples, half as many are taken. It also bounds the keys that a window holds. */
    private static final int SAMPLES_PER_STRIDE = 500;

    private static final int MAX_KEY_LENGTH = 1000;

    private record Window(long start, Map<String, Long> reads) {}

    private final Time time;

    /** One read in so many is counted; none if 0. */
    private volatile int stride;

    private Window previous;
    private Window current;
    private int samples;
    private long askedAt;

    HotKeys(Time time) {
        this.time = time;
        this.current = new Window(time.now(), new HashMap<>());
        this.previous = current;
    }

    boolean drawn() {
        int every = stride;
        return every != 0 && ThreadLocalRandom.current().nextInt(every) == 0;
    }

    synchronized void count(String key) {
        if (stride == 0 || time.since(askedAt).compareTo(INTEREST) > 0) {
            stride = 0;
            return;
        }
        current.reads().merge(Ascii.truncate(key, MAX_KEY_LENGTH, "…"), (long) stride, Long::sum);
        if (++samples % SAMPLES_PER_STRIDE == 0) {
            stride = Ints.saturatedCast(2L * stride);
        }
    }

    synchronized List<HotKey> hottest(int limit) {
        askedAt = time.now();
        if (stride == 0 || time.since(current.start()).compareTo(WINDOW) >= 0) {
            previous = stride == 0 ? new Window(askedAt, Map.of()) : current;
            current = new Window(askedAt, new HashMap<>());
            stride = Math.max(1, stride / 4);
        }
        Map<String, Long> reads = new HashMap<>(previous.reads());
        current.reads().forEach((key, count) -> reads.merge(key, count, Long::sum));
        double seconds = Math.max(1, time.since(previous.start()).toMillis() / 1000.0);
        return reads.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(limit)
                .map(key -> new HotKey(key.getKey(), key.getValue() / seconds))
                .toList();
    }
}
