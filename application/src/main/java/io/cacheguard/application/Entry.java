package io.cacheguard.application;

import com.google.common.primitives.Chars;
import com.google.common.primitives.Ints;
import io.cacheguard.domain.codec.ValueCodec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cached value or absence: a view of its bytes, which never change.
 *
 * <pre>
 * offset  size  field
 *      0     1  format version
 *      1     8  fingerprint of the key and value types
 *      9     8  the cache's epoch when the ticket was claimed
 *     17     8  expiry, in milliseconds on the roster's clock
 *     25     4  for how many more the value stays true, and so may be served stale, up to 24 days
 *     29     4  how long it stays fresh in all, in milliseconds
 *     33     2  how long the load took, in milliseconds
 *     35     4  length of the payload, which follows; -1 for an absence
 * </pre>
 *
 * <p>A key's bytes are one entry or, while deployments with different value types run side by side, one for each.
 */
final class Entry {

    private static final int HEADER_BYTES = 39;

    private static final byte VERSION = 2;
    private static final int ABSENT = -1;
    private static final int FINGERPRINT = 1;
    private static final int EPOCH = 9;
    private static final int EXPIRY = 17;
    private static final int AFTERLIFE = 25;
    private static final int LIFETIME = 29;
    private static final int LOAD_TIME = 33;
    private static final int LENGTH = 35;

    /** An entry's times, in milliseconds. */
    record Span(long expiry, long end, long lifetime) {}

    private final ByteBuffer bytes;

    private Entry(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Makes an entry for the payload, or for an absence if there is none. */
    static Entry of(long fingerprint, long epoch, Span span, Duration loadTime, Optional<byte[]> payload) {
        byte[] body = payload.orElse(new byte[0]);
        return new Entry(ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put(VERSION)
                .putLong(fingerprint)
                .putLong(epoch)
                .putLong(span.expiry())
                .putInt(Ints.saturatedCast(span.end() - span.expiry()))
                .putInt(Ints.saturatedCast(span.lifetime()))
                .putChar(Chars.saturatedCast(loadTime.toMillis()))
                .putInt(payload.isPresent() ? body.length : ABSENT)
                .put(body)
                .flip());
    }

    /** Returns the entries in a key's bytes; none if the bytes are anything but entries of this format. */
    static List<Entry> split(byte[] stored) {
        List<Entry> entries = new ArrayList<>(1);
        ByteBuffer all = ByteBuffer.wrap(stored);
        for (int start = 0; start < stored.length; ) {
            int room = stored.length - start - HEADER_BYTES;
            if (room < 0 || stored[start] != VERSION) {
                return new ArrayList<>(0);
            }
            int declared = all.getInt(start + LENGTH);
            int length = Math.max(0, declared);
            if (declared < ABSENT || length > room) {
                return new ArrayList<>(0);
            }
            entries.add(new Entry(all.slice(start, HEADER_BYTES + length)));
            start += HEADER_BYTES + length;
        }
        return entries;
    }

    static byte[] join(List<Entry> entries) {
        if (entries.size() == 1 && entries.get(0).size() == entries.get(0).heldBytes()) {
            return entries.get(0).bytes.array();
        }
        ByteBuffer joined = ByteBuffer.allocate(
                entries.stream().mapToInt(entry -> entry.bytes.limit()).sum());
        entries.forEach(entry -> joined.put(entry.bytes.duplicate()));
        return joined.array();
    }

    boolean absent() {
        return bytes.getInt(LENGTH) == ABSENT;
    }

    long end() {
        return expiry() + bytes.getInt(AFTERLIFE);
    }

    long lifetime() {
        return bytes.getInt(LIFETIME);
    }

    long fingerprint() {
        return bytes.getLong(FINGERPRINT);
    }

    long epoch() {
        return bytes.getLong(EPOCH);
    }

    long expiry() {
        return bytes.getLong(EXPIRY);
    }

    Duration loadTime() {
        return Duration.ofMillis(bytes.getChar(LOAD_TIME));
    }

    /** Returns how many bytes this view keeps from being collected. */
    int heldBytes() {
        return bytes.array().length;
    }

    int size() {
        return bytes.limit();
    }

    boolean holds(Optional<byte[]> payload) {
        return payload.map(body -> !absent()
                        && bytes.slice(HEADER_BYTES, size() - HEADER_BYTES).equals(ByteBuffer.wrap(body)))
                .orElseGet(this::absent);
    }

    boolean recognizedBy(ValueCodec<?> codec) {
        return absent()
                || codec.recognizes(bytes.array(), bytes.arrayOffset() + HEADER_BYTES, bytes.limit() - HEADER_BYTES);
    }

    /** Makes a new value, or throws whatever the codec does. */
    <V> Optional<V> decode(ValueCodec<V> codec) {
        return absent()
                ? Optional.empty()
                : Optional.of(
                        codec.decode(bytes.array(), bytes.arrayOffset() + HEADER_BYTES, bytes.limit() - HEADER_BYTES));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry entry && bytes.equals(entry.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.hashCode();
    }
}
