package io.cacheguard.application;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.event.CacheEvent;
import io.github.resilience4j.ratelimiter.RateLimiter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Bloom filter of the origin's keys, which refuses absent ones without asking anybody. It says "maybe" until it is built,
 * and after a clear or a gap. A new filter hears announcements from before its scan begins, so it misses no key.
 */
final class KeyFilter<K> {

    /** So many refusals in each period are checked at the origin, to find rows inserted behind the guard's back. */
    private static final int CHECKS = 10;

    private static final Duration CHECK_PERIOD = Duration.ofSeconds(5);

    /** Past this, a filter stops growing and refuses fewer keys. */
    static final long MAX_KEYS = 200_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final Duration MIN_REST = Duration.ofSeconds(1);
    private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(5);

    private record Bloom(BloomFilter<Long> bits, long capacity, AtomicLong size) {

        /** Returns whether this key has just filled the filter beyond its capacity. */
        boolean add(long hash) {
            return bits.put(hash) && size.incrementAndGet() == capacity + 1;
        }
    }

    private final Node node;
    private final CacheSpec<K, ?> spec;
    private final CacheSpec.Filter<K> settings;
    private final Sleeper sleeper;
    private final SingleRun building = new SingleRun(this::buildOnce);
    private final RateLimiter checks = Budgets.of(CHECKS, CHECK_PERIOD, Duration.ZERO);
    private volatile @Nullable Bloom active;
    private volatile @Nullable Bloom next;
    private volatile long capacity;
    private boolean failing;

    KeyFilter(Node node, CacheSpec<K, ?> spec, CacheSpec.Filter<K> settings) {
        this.node = node;
        this.spec = spec;
        this.settings = settings;
        this.capacity = settings.expectedKeys();
        this.sleeper = new Sleeper(node.time);
        node.cancelOnClose(sleeper);
    }

    /** To be asked only while the node is trusted. */
    boolean refuses(Lookup<K, ?> lookup) {
        return lacks(lookup) && !(lookup.doubted || (lookup.doubted = checks.acquirePermission()));
    }

    /** Repairs the filter if it denied a key that has a value. More such rows are likely, so it is also rebuilt. */
    void found(Lookup<K, ?> lookup) {
        if (lookup.doubted && lacks(lookup)) {
            add(lookup.hash());
            building.again();
        }
    }

    void add(long hash) {
        // In this order, so that a key that arrives during the swap reaches the new filter.
        Bloom coming = next;
        if (coming != null && coming.add(hash)) {
            grow(coming);
        }
        Bloom current = active;
        if (current != null && current.add(hash)) {
            grow(current);
        }
    }

    void reset() {
        synchronized (this) {
            active = null;
            next = null;
        }
        building.again();
    }

    /** The filter in use goes on until the new one is ready. */
    void rebuild() {
        building.again();
    }

    CacheStatus.Filter status() {
        Bloom current = active;
        return new CacheStatus.Filter(
                current != null,
                next != null,
                current == null ? 0 : current.size().get(),
                current == null ? capacity : current.capacity());
    }

    private boolean lacks(Lookup<K, ?> lookup) {
        Bloom current = active;
        return current != null && !current.bits().mightContain(lookup.hash());
    }

    private void grow(Bloom full) {
        if (full.capacity() < MAX_KEYS) {
            capacity = Math.max(capacity, Math.min(MAX_KEYS, 2 * full.capacity()));
            building.again();
        }
    }

    /** Rests afterwards for as long as it took, so that a series of clears does not keep the origin scanning. */
    private CompletionStage<?> buildOnce() {
        long start = node.time.now();
        return node.background
                .run(this::listen)
                .thenCompose(bloom -> sleeper.sleep(spec.policy().replicaLag())
                        .thenCompose(caughtUp -> node.background.run(() -> scan(bloom))))
                .handle((keys, failure) ->
                        failure == null ? built(keys, node.time.since(start)) : failed(Stages.bare(failure)))
                .thenCompose(sleeper::sleep);
    }

    private Bloom listen() {
        long size = capacity;
        Bloom bloom = new Bloom(
                BloomFilter.create(Funnels.longFunnel(), size, settings.falsePositives()), size, new AtomicLong());
        synchronized (this) {
            next = bloom;
        }
        return bloom;
    }

    private long scan(Bloom bloom) throws Exception {
        AtomicLong keys = new AtomicLong();
        settings.source().forEachKey(key -> {
            requireWanted(bloom);
            bloom.add(KeyVersions.hash(spec.identify(key)));
            keys.incrementAndGet();
        });
        synchronized (this) {
            requireWanted(bloom);
            active = bloom;
            next = null;
        }
        long held = Math.max(keys.get(), bloom.size().get());
        if (held > bloom.capacity()) {
            capacity = Math.min(MAX_KEYS, 2 * held);
            grow(bloom);
        }
        return keys.get();
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireWanted(Bloom bloom) {
        if (next != bloom || sleeper.cancelled()) {
            throw new CancellationException("The filter was reset during its scan");
        }
    }

    private Duration built(long keys, Duration took) {
        failing = false;
        LOG.debug("The key filter of cache '{}' holds {} keys", spec.name(), keys);
        node.events.publish(new CacheEvent.FilterBuilt(spec.name(), keys, took));
        return Collections.max(List.of(MIN_REST, took));
    }

    private Duration failed(Throwable failure) {
        boolean superseded = next == null || sleeper.cancelled();
        if (!superseded && !failing) {
            failing = true;
            LOG.warn(
                    "The key filter of cache '{}' could not be built, and is tried until it can be",
                    spec.name(),
                    failure);
        }
        building.again();
        return superseded ? MIN_REST : REST_AFTER_FAILURE;
    }
}
