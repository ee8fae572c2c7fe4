package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.hash.Hashing;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.Fill;
import io.github.resilience4j.ratelimiter.RateLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one cache's values into entries and back, and knows its own entries from those of other deployments. */
final class Entries<V> {

    /** The largest payload that is cached. Larger ones would hold up every other user of the store. */
    static final int MAX_VALUE_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int MAX_FOREIGN_ENTRIES = 2;

    /** No roster has this epoch. */
    private static final long NO_EPOCH = 0;

    /** An encoded value or an absence, whose lifetime counts from a local time. */
    record Payload(Optional<byte[]> bytes, Lifetimes.Lifetime lifetime, long from) {

        int size() {
            return bytes.map(present -> present.length).orElse(0);
        }

        boolean sameBytes(Payload other) {
            return Arrays.equals(bytes.orElse(null), other.bytes.orElse(null));
        }
    }

    final Lifetimes<V> lifetimes;
    final Freshness freshness;

    private final Node node;
    private final String cache;

    private final ValueCodec<V> codec;
    private final long fingerprint;
    private final RateLimiter absences;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    Entries(Node node, CacheSpec<?, V> spec) {
        this.node = node;
        this.cache = spec.name();
        this.lifetimes = new Lifetimes<>(spec);
        this.freshness = new Freshness(spec.policy());
        this.codec = spec.values();
        this.fingerprint = Hashing.farmHashFingerprint64()
                .hashUnencodedChars(spec.keys().schema() + '\n' + codec.schema())
                .asLong();
        this.absences = Budgets.of(spec.policy().maxAbsences(), spec.policy().absentTtl(), Duration.ZERO);
    }

    /** Finds this deployment's entry of the current epoch in a key's bytes. */
    Optional<Entry> find(Optional<byte[]> stored, Trust trust) {
        for (Entry entry : split(stored)) {
            if (entry.epoch() == trust.epoch() && own(entry)) {
                return Optional.of(entry);
            }
        }
        return Optional.empty();
    }

    /** Returns an answer with a value of its own, or null if the entry cannot be decoded. */
    @Nullable
    Answer<V> answer(Entry entry, Source source) {
        try {
            return new Answer<>(entry.decode(codec), source);
        } catch (RuntimeException e) {
            LOG.debug("An entry of cache '{}' cannot be decoded, and counts as a miss", cache, e);
            return null;
        }
    }

    /** Returns nothing if the value cannot be cached. */
    Optional<Payload> encode(CacheKey key, Optional<V> value) {
        try {
            Payload payload = new Payload(value.map(codec::encode), lifetimes.of(key, value), node.time.now());
            checkArgument(
                    payload.size() <= MAX_VALUE_BYTES,
                    "it takes %s bytes, and the limit is %s",
                    payload.size(),
                    MAX_VALUE_BYTES);
            return Optional.of(payload);
        } catch (RuntimeException reason) {
            refused(cache, reason, refusalLogged, node.events);
            return Optional.empty();
        }
    }

    /** Reports a value that is not cached. Only the first of a cache is logged. */
    static void refused(String cache, Throwable reason, AtomicBoolean refusalLogged, Events events) {
        if (!refusalLogged.getAndSet(true)) {
            LOG.warn(
                    "A value of cache '{}' is returned but not cached: {}. Later refusals are not logged.",
                    cache,
                    reason.getMessage());
        }
        events.publish(new CacheEvent.ValueRefused(cache, reason));
    }

    /** Makes the entry, which without a grant is good only for handing to a flight's waiters. */
    Entry entry(Payload payload, Duration loadTime, @Nullable Grant grant) {
        if (grant == null) {
            return Entry.of(fingerprint, NO_EPOCH, new Entry.Span(0, 0, 0), loadTime, payload.bytes());
        }
        long from = grant.trust().clock().millisAt(payload.from());
        long expiry = from + payload.lifetime().fresh();
        for (Entry other : foreign(grant)) {
            expiry = Math.min(expiry, other.expiry());
        }
        Entry.Span span = new Entry.Span(expiry, from + payload.lifetime().atMost(), expiry - from);
        return Entry.of(fingerprint, grant.trust().epoch(), span, loadTime, payload.bytes());
    }

    /** Makes an entry for one caller alone, unless the payload has expired. */
    Optional<Entry> unshared(Payload payload) {
        return node.time.since(payload.from()).toMillis() < payload.lifetime().fresh()
                ? Optional.of(entry(payload, Duration.ZERO, null))
                : Optional.empty();
    }

    /** Returns nothing if the entry has already expired, or is one absence too many. */
    Optional<Fill> fill(CacheKey key, Grant grant, Entry entry) {
        long remaining = entry.expiry() - millis(grant);
        if (remaining <= 0 || (entry.absent() && !absences.acquirePermission())) {
            return Optional.empty();
        }
        List<Entry> kept = new ArrayList<>(List.of(entry));
        kept.addAll(foreign(grant));
        return Optional.of(new Fill(
                key, grant.ticket(), Entry.join(kept), Duration.ofMillis(remaining + freshness.retention(entry))));
    }

    /** Stores a result that has no flight. */
    CompletionStage<Void> store(CacheKey key, Grant grant, Payload payload, Duration loadTime) {
        return fill(key, grant, entry(payload, loadTime, grant))
                .map(fill -> store(List.of(fill)))
                .orElseGet(() -> completedFuture(null));
    }

    CompletionStage<Void> store(List<Fill> fills) {
        return node.store
                .fill(fills)
                .thenAccept(accepted -> accepted.forEach(filled -> node.events.publish(
                        filled ? new CacheEvent.Filled(cache) : new CacheEvent.FillRefused(cache))));
    }

    /**
     * Returns the entries of other deployments that a fill keeps, since otherwise each would keep reloading what the other
     * overwrote. They are as current as the ticket, and all of a key's entries expire with the earliest.
     */
    private List<Entry> foreign(Grant grant) {
        return grant.stored().isEmpty()
                ? List.of()
                : split(grant.stored()).stream()
                        .filter(other ->
                                !own(other) && other.epoch() == grant.trust().epoch() && other.expiry() > millis(grant))
                        .limit(MAX_FOREIGN_ENTRIES)
                        .toList();
    }

    private boolean own(Entry entry) {
        return entry.fingerprint() == fingerprint && entry.recognizedBy(codec);
    }

    private long millis(Grant grant) {
        return grant.trust().clock().millisAt(node.time.now());
    }

    private static List<Entry> split(Optional<byte[]> stored) {
        return stored.isPresent() ? Entry.split(stored.get()) : List.of();
    }
}
