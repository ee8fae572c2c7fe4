package io.cacheguard.benchmarks;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.domain.BatchLoader;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The {@link Guide}'s origin, which counts its loads and how many run at once. */
final class ShopTable implements BatchLoader<Long, Shop> {

    static final int SHOPS = 1000;

    private static final Duration SHORT_TTL = Duration.ofSeconds(1);

    /** Also long enough for a key filter to get back the checks that waiting for it has used up. */
    private static final Duration PAUSE = Duration.ofSeconds(5);

    private final AtomicInteger loads = new AtomicInteger();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();
    private volatile Duration loadTime = Duration.ZERO;
    private volatile Duration ttl = SHORT_TTL;

    static Map<Long, Shop> rows(Set<Long> ids) {
        return Maps.toMap(Sets.filter(ids, id -> id < SHOPS), id -> Shop.of(id, Options.VALUE_BYTES));
    }

    @Override
    public Map<Long, Shop> loadAll(Set<Long> ids) {
        loads.incrementAndGet();
        peak.accumulateAndGet(running.incrementAndGet(), Math::max);
        Uninterruptibles.sleepUninterruptibly(loadTime);
        running.decrementAndGet();
        return rows(ids);
    }

    /** Returns the TTL for a shop that is loaded now. */
    Duration ttl() {
        return ttl;
    }

    /** Waits until what is cached by the end of the reads has expired. Nothing later does, however slow the machine. */
    void expireAfter(Runnable reads) {
        reads.run();
        ttl = Setup.TTL;
        Uninterruptibles.sleepUninterruptibly(PAUSE);
    }

    /** Counts anew, with loads that take the given time. */
    void begin(Duration loadTime) {
        this.loadTime = loadTime;
        loads.set(0);
        peak.set(0);
    }

    int loads() {
        return loads.get();
    }

    int peak() {
        return peak.get();
    }
}
