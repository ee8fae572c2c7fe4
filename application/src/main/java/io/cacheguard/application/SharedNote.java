package io.cacheguard.application;

import com.google.common.primitives.Chars;
import io.cacheguard.domain.store.SharedValue;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What the guard writes beside a shared value.
 *
 * <pre>
 * offset  size  field
 *      0     1  format version
 *      1     1  0 for a put, 1 for a loaded value, 2 for a loaded absence
 *      2     4  CRC-32C of the value, since another program may replace that and leave the note
 *      6     8  fingerprint of the key object that it was loaded for, or 0
 *     14     8  expiry, in milliseconds on the roster's clock
 *     22     4  its TTL in milliseconds; 0 if it is never refreshed early
 *     26     2  how long the load took, in milliseconds
 * </pre>
 */
record SharedNote(boolean loaded, boolean absent, int checksum, long shape, long expiry, int lifetime, int loadMillis) {
    private static final byte VERSION = 1;
    private static final int BYTES = 28;

    static byte[] ofPut(byte[] value) {
        return new SharedNote(false, false, checksum(value), 0, 0, 0, 0).encode();
    }

    /** Returns null if the value has no note of this format. */
    static @Nullable SharedNote of(SharedValue value) {
        byte[] bytes = value.note();
        if (bytes == null || bytes.length != BYTES || bytes[0] != VERSION) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(bytes, 2, BYTES - 2);
        return new SharedNote(
                bytes[1] != 0, bytes[1] == 2, in.getInt(), in.getLong(), in.getLong(), in.getInt(), in.getChar());
    }

    static int checksum(byte[] value) {
        CRC32C sum = new CRC32C();
        sum.update(value);
        return (int) sum.getValue();
    }

    boolean isAbout(SharedValue value) {
        return checksum == checksum(value.bytes());
    }

    /** Tells whether the value was loaded for another key object, which only prints like this one. */
    boolean isForAnotherKeyThan(long otherShape) {
        return shape != otherShape && shape != 0 && otherShape != 0;
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .put(VERSION)
                .put((byte) (absent ? 2 : loaded ? 1 : 0))
                .putInt(checksum)
                .putLong(shape)
                .putLong(expiry)
                .putInt(lifetime)
                .putChar(Chars.saturatedCast(loadMillis))
                .array();
    }
}
