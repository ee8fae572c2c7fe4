package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.outbox.Invalidation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * As much of an invalidation as fits one row. Each key is stored as its length and its UTF-16 code units, since no text
 * column or charset carries both NUL and unpaired surrogates.
 */
record OutboxRow(String id, Invalidation invalidation) {

    static final int FORMAT = 1;

    /** Keeps a page of rows small in memory. A longer key has a row to itself. */
    private static final int MAX_BYTES = 16 * 1024;

    static List<OutboxRow> split(Invalidation invalidation) {
        List<OutboxRow> rows = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        int bytes = 0;
        for (String key : invalidation.keys()) {
            if (!keys.isEmpty() && bytes + sizeOf(key) > MAX_BYTES) {
                rows.add(of(invalidation.cache(), keys));
                keys.clear();
                bytes = 0;
            }
            keys.add(key);
            bytes += sizeOf(key);
        }
        rows.add(of(invalidation.cache(), keys));
        return rows;
    }

    static List<String> ids(List<OutboxRow> rows) {
        return rows.stream().map(OutboxRow::id).toList();
    }

    /** Reads a row's columns. Keys that are damaged, or in another version's format, stand for all keys. */
    static Invalidation decode(String cache, int format, byte[] keyTexts) {
        if (format != FORMAT) {
            return Invalidation.ofAll(cache);
        }
        List<String> keys = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(keyTexts); rest.hasRemaining(); ) {
            int length = rest.remaining() < Integer.BYTES ? -1 : rest.getInt();
            if (length < 0 || length > rest.remaining() / Character.BYTES) {
                return Invalidation.ofAll(cache);
            }
            keys.add(rest.asCharBuffer().limit(length).toString());
            rest.position(rest.position() + length * Character.BYTES);
        }
        return new Invalidation(cache, keys);
    }

    byte[] keyTexts() {
        byte[] bytes = new byte
                [invalidation.keys().stream().mapToInt(OutboxRow::sizeOf).sum()];
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        for (String key : invalidation.keys()) {
            rest.putInt(key.length());
            key.chars().forEach(unit -> rest.putChar((char) unit));
        }
        return bytes;
    }

    private static OutboxRow of(String cache, List<String> keys) {
        return new OutboxRow(UUID.randomUUID().toString(), new Invalidation(cache, keys));
    }

    private static int sizeOf(String key) {
        return Integer.BYTES + key.length() * Character.BYTES;
    }
}
