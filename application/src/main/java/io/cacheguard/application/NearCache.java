package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's copies of one cache's entries. A copy is served only while the node is {@linkplain Coherence#trusted
 * trusted}, its {@linkplain KeyVersions version} is current, and its entry has not expired. Others wait for eviction.
 */
final class NearCache<K, V> {

    /** Estimates of the heap that a copy takes: besides its bytes, and for each byte once decoded. */
    private static final int OVERHEAD_BYTES = 300;

    private static final int DECODED_BYTES_PER_BYTE = 3;
    private static final int READS_PER_SAMPLE = 16;
    private static final int ABSENCE_SHARE_DIVISOR = 10;

    /**
     * Holds the answer if callers may share it, and else the entry from which each gets its own.
     *
     * @param calmUntil when its refresh window begins
     */
    private record Copy<V>(
            @Nullable Answer<V> shared,
            @Nullable Entry entry,
            long hash,
            int version,
            long calmUntil,
            long expiresAt,
            int refreshTime,
            int weight) {}

    /** Absences have a small room of their own, so that a flood of them evicts no value. */
    private record Copies<V>(Cache<Object, Copy<V>> values, Cache<Object, Copy<V>> absences) {}

    /** What this node had heard about a key. Two are equal only if no write of it, clear or gap came between them. */
    record Moment<V>(Copies<V> copies, int version) {}

    private final CacheSpec<K, V> spec;
    private final Entries<V> entries;
    private final Refreshes refreshes;
    private final Coherence coherence;
    private final KeyVersions versions;
    private final Ticker ticker;
    private final boolean scoped;
    private final boolean immutableKeys;
    private final LongAdder evictions = new LongAdder();
    private volatile boolean bypassed;
    private volatile boolean enabled;
    private volatile Copies<V> copies;

    NearCache(Node node, CacheSpec<K, V> spec, Entries<V> entries, Refreshes refreshes) {
        this.spec = spec;
        this.entries = entries;
        this.refreshes = refreshes;
        this.coherence = node.coherence;
        this.versions = coherence.state.versions;
        this.ticker = node.time.ticker();
        this.scoped = spec.keys().scoped();
        this.immutableKeys = !scoped && Immutability.of(spec.keys().type());
        this.copies = empty(spec.policy());
    }

    /** Returns null if there is no copy to serve, or if this call is the one to refresh it. */
    @Nullable
    Answer<V> get(K key) {
        if (!enabled) {
            return null;
        }
        long now = ticker.nanos();
        if (!coherence.trusted(now)) {
            return inOutage(key, now);
        }
        Copy<V> copy = find(key, now);
        return copy == null || (now - copy.calmUntil() >= 0 && drawn(copy, now)) ? null : answer(copy);
    }

    /** To be taken before the read learns its epoch. */
    Moment<V> moment(long hash) {
        return new Moment<>(copies, versions.of(hash));
    }

    /** Keeps a copy of an entry of the lookup's epoch. It is not served if anything was heard since the lookup's moment. */
    void keep(Lookup<K, V> lookup, Entry entry, Optional<V> value) {
        Moment<V> moment = lookup.moment;
        Trust trust = lookup.trust;
        if (!enabled || moment == null || trust == null || entry.epoch() != trust.epoch()) {
            return;
        }
        boolean shared = spec.immutableValues() || value.isEmpty() || Immutability.ofValue(value.get());
        Copy<V> copy = new Copy<>(
                shared ? new Answer<>(value, Source.NEAR) : null,
                shared ? null : entry,
                lookup.hash(),
                moment.version(),
                trust.clock().nanosAt(entry.expiry() - entries.freshness.refreshWindow(entry)),
                trust.clock().nanosAt(entry.expiry()),
                (int) Freshness.refreshTime(entry),
                OVERHEAD_BYTES
                        + 2 * lookup.id.text().length()
                        + (shared ? DECODED_BYTES_PER_BYTE : 1) * entry.heldBytes());
        Object key = standsForItself(lookup.key) ? lookup.key : lookup.id;
        if (value.isPresent()) {
            moment.copies().values().put(key, copy);
        } else {
            moment.copies().values().invalidate(key);
            moment.copies().absences().put(key, copy);
        }
    }

    /** Takes constant time, and also discards the copies that are on their way. */
    void dropAll() {
        copies = empty(spec.policy());
    }

    /** Makes every read of the cache skip both its copies and the store, or ends that. */
    void bypass(boolean bypass) {
        bypassed = bypass;
        enabled = !bypass && spec.policy().nearBytes() > 0;
    }

    boolean bypassed() {
        return bypassed;
    }

    long size() {
        return rooms().mapToLong(Cache::estimatedSize).sum();
    }

    long weight() {
        return rooms().mapToLong(room ->
                        room.policy().eviction().orElseThrow().weightedSize().orElseThrow())
                .sum();
    }

    long evictions() {
        return evictions.sum();
    }

    private Stream<Cache<Object, Copy<V>>> rooms() {
        Copies<V> current = copies;
        return Stream.of(current.values(), current.absences());
    }

    /** Such a key finds its copy without being turned into text. */
    private boolean standsForItself(K key) {
        return immutableKeys || (!scoped && Immutability.ofKey(key));
    }

    private @Nullable Copy<V> find(K key, long now) {
        Object id = standsForItself(key) ? key : spec.identify(key);
        Copies<V> current = copies;
        Copy<V> value = read(current.values(), id);
        Copy<V> copy = value != null ? value : read(current.absences(), id);
        return copy != null && copy.version() == versions.of(copy.hash()) && now - copy.expiresAt() < 0 ? copy : null;
    }

    /** Counting a read for the eviction policy costs more than the read, and a sample shows just as well what is hot. */
    static <I, C> @Nullable C read(Cache<I, C> room, I id) {
        return ThreadLocalRandom.current().nextInt(READS_PER_SAMPLE) == 0
                ? room.getIfPresent(id)
                : room.policy().getIfPresentQuietly(id);
    }

    private boolean drawn(Copy<V> copy, long now) {
        return refreshes.drawnAtCopy(copy.hash(), NANOSECONDS.toMillis(copy.expiresAt() - now), copy.refreshTime());
    }

    private @Nullable Answer<V> answer(Copy<V> copy) {
        return copy.entry() == null ? copy.shared() : entries.answer(copy.entry(), Source.NEAR);
    }

    private @Nullable Answer<V> inOutage(K key, long now) {
        Duration allowed = spec.policy().stale().inOutage();
        Copy<V> copy = !allowed.isZero() && coherence.cutOffForLessThan(allowed, now) ? find(key, now) : null;
        Answer<V> answer = copy == null ? null : answer(copy);
        return answer == null ? null : new Answer<>(answer.value(), Source.STALE);
    }

    private Copies<V> empty(CachePolicy policy) {
        long forAbsences = policy.nearBytes() / ABSENCE_SHARE_DIVISOR;
        return new Copies<>(room(policy.nearBytes() - forAbsences), room(forAbsences));
    }

    private Cache<Object, Copy<V>> room(long bytes) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(bytes)
                .weigher((Object key, Copy<V> copy) -> copy.weight())
                .evictionListener((key, copy, cause) -> evictions.increment())
                .build();
    }
}
