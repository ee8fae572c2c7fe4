package io.cacheguard.application;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.time.Ticker;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * This node's copies of one cache's entries. A copy is served only while the node is {@linkplain Coherence#trusted
 * trusted}, its {@linkplain KeyVersions version} is current, and its entry has not expired. Others wait for eviction.
 */
final class NearCache<K, V> {

    /** Estimates of the heap that a copy takes: besides its bytes, and for each byte once decoded. */
    private static final int OVERHEAD_BYTES = 300;

    private static final int DECODED_BYTES_PER_BYTE = 3;

    /** Holds the answer if callers may share it, and else the entry from which each gets its own. */
    private record Copy<V>(
            @Nullable Answer<V> shared, @Nullable Entry entry, long hash, int version, long expiresAt, int weight) {}

    /** The state before a read of the store. If a write or clear is heard after it, what was read is not served. */
    record Moment<V>(Cache<Object, Copy<V>> copies, long hash, int version) {}

    private final CacheSpec<K, V> spec;
    private final Entries<V> entries;
    private final Coherence coherence;
    private final KeyVersions versions;
    private final Ticker ticker;
    private final boolean enabled;
    private final boolean immutableKeys;
    private volatile Cache<Object, Copy<V>> copies;

    NearCache(Node node, CacheSpec<K, V> spec, Entries<V> entries) {
        this.spec = spec;
        this.entries = entries;
        this.coherence = node.coherence;
        this.versions = coherence.state.versions;
        this.ticker = node.time.ticker();
        this.enabled = spec.policy().nearBytes() > 0;
        this.immutableKeys = Immutability.of(spec.keyType());
        this.copies = empty(spec.policy());
    }

    @Nullable
    Answer<V> get(K key) {
        if (!enabled) {
            return null;
        }
        long now = ticker.nanos();
        Copy<V> copy = coherence.trusted(now) ? copies.getIfPresent(immutableKeys ? key : spec.identify(key)) : null;
        if (copy == null || copy.version() != versions.of(copy.hash()) || now - copy.expiresAt() >= 0) {
            return null;
        }
        return copy.entry() == null ? copy.shared() : entries.answer(copy.entry(), Source.NEAR);
    }

    /** To be taken before the read learns its epoch. Null if nothing is kept. */
    @Nullable
    Moment<V> moment(Lookup<K, V> lookup) {
        return enabled ? new Moment<>(copies, lookup.hash(), versions.of(lookup.hash())) : null;
    }

    /** Keeps a copy of an entry that is, or is about to be, in the store. */
    void keep(Lookup<K, V> lookup, Entry entry, Optional<V> value) {
        Moment<V> moment = lookup.moment;
        Trust trust = lookup.trust;
        if (moment == null || trust == null || entry.epoch() != trust.epoch()) {
            return;
        }
        boolean shared = spec.immutableValues() || value.isEmpty();
        int weight = OVERHEAD_BYTES
                + 2 * lookup.id.text().length()
                + (shared ? DECODED_BYTES_PER_BYTE : 1) * entry.heldBytes();
        moment.copies()
                .put(
                        immutableKeys ? lookup.key : lookup.id,
                        new Copy<>(
                                shared ? new Answer<>(value, Source.NEAR) : null,
                                shared ? null : entry,
                                moment.hash(),
                                moment.version(),
                                trust.clock().nanosAt(entry.expiry()),
                                weight));
    }

    /** Takes constant time, and also discards the copies that are on their way. */
    void dropAll() {
        copies = empty(spec.policy());
    }

    private static <V> Cache<Object, Copy<V>> empty(CachePolicy policy) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(policy.nearBytes())
                .weigher((Object key, Copy<V> copy) -> copy.weight())
                .build();
    }
}
