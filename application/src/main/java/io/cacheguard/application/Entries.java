package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.hash.Hashing;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.Fill;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one cache's values into entries and back, and knows its own entries from those of other deployments. */
final class Entries<V> {

    /** The largest payload that is cached. Larger ones would hold up every other user of the store. */
    static final int MAX_VALUE_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int MAX_FOREIGN_ENTRIES = 2;
    private static final long FIRST_EPOCH = 0;

    private final String cache;
    private final CachePolicy policy;
    private final ValueCodec<V> codec;
    private final Events events;
    private final long fingerprint;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    Entries(CacheSpec<?, V> spec, Events events) {
        this.cache = spec.name();
        this.policy = spec.policy();
        this.codec = spec.values();
        this.events = events;
        this.fingerprint = Hashing.farmHashFingerprint64()
                .hashUnencodedChars(
                        spec.keyType().getName() + '\n' + spec.keys().schema() + '\n' + codec.schema())
                .asLong();
    }

    /** Finds this deployment's entry in a key's bytes. */
    Optional<Entry> find(Optional<byte[]> stored) {
        for (Entry entry : split(stored)) {
            if (entry.fingerprint() == fingerprint) {
                return Optional.of(entry);
            }
        }
        return Optional.empty();
    }

    /** Returns an answer with a value of its own, or nothing if the entry cannot be decoded. */
    Optional<Answer<V>> answer(Entry entry, Source source) {
        try {
            return Optional.of(new Answer<>(entry.decode(codec), source));
        } catch (RuntimeException e) {
            LOG.debug("An entry of cache '{}' cannot be decoded, and counts as a miss", cache, e);
            return Optional.empty();
        }
    }

    /** Returns the entry for a load's result, or nothing if the value cannot be cached. */
    Optional<Entry> encode(Optional<V> value, Duration loadTime, long storeMillis) {
        try {
            long expiry = storeMillis + jitteredTtlMillis(value.isPresent());
            return Optional.of(Entry.of(fingerprint, FIRST_EPOCH, expiry, loadTime, value.map(this::payload)));
        } catch (RuntimeException reason) {
            if (!refusalLogged.getAndSet(true)) {
                LOG.warn(
                        "A value of cache '{}' is returned but not cached: {}. Later refusals are not logged.",
                        cache,
                        reason.getMessage());
            }
            events.publish(new CacheEvent.ValueRefused(cache, reason));
            return Optional.empty();
        }
    }

    /**
     * Returns the fill that stores the entry. It keeps the entries of other deployments, or each would keep reloading
     * what the other overwrote. They are as current as the ticket, and all expire with the earliest.
     */
    Fill fill(CacheKey key, Grant grant, Entry entry, long storeMillis) {
        List<Entry> kept = new ArrayList<>(List.of(entry));
        long expiry = entry.expiry();
        for (Entry other : split(grant.stored())) {
            if (other.fingerprint() != fingerprint
                    && other.expiry() > storeMillis
                    && kept.size() <= MAX_FOREIGN_ENTRIES) {
                kept.add(other);
                expiry = Math.min(expiry, other.expiry());
            }
        }
        return new Fill(key, grant.ticket(), Entry.join(kept), Duration.ofMillis(expiry - storeMillis));
    }

    private byte[] payload(V value) {
        byte[] bytes = codec.encode(value);
        checkArgument(
                bytes.length <= MAX_VALUE_BYTES,
                "it takes %s bytes, and the limit is %s",
                bytes.length,
                MAX_VALUE_BYTES);
        return bytes;
    }

    private long jitteredTtlMillis(boolean present) {
        long longest = Math.min(policy.ttl().toMillis(), (present ? policy.ttl() : policy.absentTtl()).toMillis());
        return longest
                - (long)
                        (longest * policy.jitter() * ThreadLocalRandom.current().nextDouble());
    }

    private static List<Entry> split(Optional<byte[]> stored) {
        return stored.isPresent() ? Entry.split(stored.get()) : List.of();
    }
}
