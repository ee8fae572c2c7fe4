package io.cacheguard.adapters.local;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedValue;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The values of shared keys, within a bound of bytes. Reading needs no lock. */
final class SharedValues {

    /** About what the JVM spends on one value besides its key's text, its bytes and its note. */
    private static final int OVERHEAD_BYTES = 256;

    /** Stands for no expiry, and can be added to without overflow. */
    private static final Duration LONGEST = Duration.ofDays(100 * 365);

    /**
     * A value, which is kept until it is {@code dropped} though it is no longer the key's once it {@code expires}.
     *
     * @param version differs between any two values that are stored, and is never 0
     * @param writer who put it
     */
    record Entry(SharedValue value, long version, long writer, long expires, long dropped) {}

    private final Cache<SharedKey, Entry> entries;
    private final long maxBytes;
    private final LongSupplier now;
    private long versions;

    /** The consumer hears of each key whose value was dropped to make room. */
    SharedValues(long maxBytes, LongSupplier now, Consumer<SharedKey> displaced) {
        this.maxBytes = maxBytes;
        this.now = now;
        this.entries = Caffeine.newBuilder()
                .ticker(now::getAsLong)
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .weigher((SharedKey key, Entry entry) -> size(key, entry.value()))
                .expireAfter(Expiry.writing(
                        (SharedKey key, Entry entry) -> Duration.ofNanos(entry.dropped() - now.getAsLong())))
                .evictionListener((@Nullable SharedKey key, @Nullable Entry entry, RemovalCause cause) -> {
                    if (key != null && cause == RemovalCause.SIZE) {
                        displaced.accept(key);
                    }
                })
                .build();
    }

    @Nullable
    Entry current(SharedKey key) {
        Entry entry = entries.getIfPresent(key);
        return entry != null && now.getAsLong() < entry.expires() ? entry : null;
    }

    /** Also returns a value that is kept past its expiry. */
    @Nullable
    Entry kept(SharedKey key) {
        return entries.getIfPresent(key);
    }

    /** Returns false, and changes nothing, if the value alone is larger than the bound. It needs the store's lock. */
    boolean store(SharedKey key, SharedValue value, long writer, Duration ttl, Duration keepFor) {
        if (size(key, value) > maxBytes) {
            return false;
        }
        long expires = expiry(ttl);
        entries.put(key, new Entry(value, ++versions, writer, expires, expires + nanos(keepFor)));
        return true;
    }

    /** Gives the key's value a new time to live. */
    void prolong(SharedKey key, Duration ttl) {
        entries.asMap().computeIfPresent(key, (_, entry) -> {
            long expires = expiry(ttl);
            return now.getAsLong() < entry.expires()
                    ? new Entry(
                            entry.value(), entry.version(), entry.writer(), expires, Math.max(expires, entry.dropped()))
                    : entry;
        });
    }

    /** Marks the key's value as doubtful, unless it is provisional. */
    void doubt(SharedKey key) {
        entries.asMap().computeIfPresent(key, (_, entry) -> {
            SharedValue value = entry.value();
            return new Entry(
                    new SharedValue(value.bytes(), value.note(), !value.provisional(), value.provisional()),
                    entry.version(),
                    entry.writer(),
                    entry.expires(),
                    entry.dropped());
        });
    }

    void remove(SharedKey key) {
        entries.invalidate(key);
    }

    List<SharedKey> keys(Glob pattern) {
        return entries.asMap().keySet().stream()
                .filter(key -> pattern.matches(key.text()))
                .toList();
    }

    void clear() {
        entries.invalidateAll();
    }

    private long expiry(Duration ttl) {
        return now.getAsLong() + nanos(ttl.isPositive() ? ttl : LONGEST);
    }

    private static long nanos(Duration length) {
        return (length.compareTo(LONGEST) < 0 ? length : LONGEST).toNanos();
    }

    private static int size(SharedKey key, SharedValue value) {
        return OVERHEAD_BYTES
                + key.text().length()
                + value.bytes().length
                + (value.note() == null ? 0 : value.note().length);
    }
}
