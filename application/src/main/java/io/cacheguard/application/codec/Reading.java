package io.cacheguard.application.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One value on its way out of bytes, which may be anything: nothing is allocated for more than what is there. */
final class Reading {

    /** The classes that the bytes list. */
    final List<Class<?>> listed;

    /** The objects so far, by the numbers that later references give. */
    final List<Object> objects = new ArrayList<>();

    int depth;

    private final byte[] array;
    private final ByteBuffer bytes;

    Reading(byte[] array, int offset, int length, List<Class<?>> listed) {
        this.array = array;
        this.bytes = ByteBuffer.wrap(array, offset, length);
        this.listed = listed;
    }

    boolean isAtEnd() {
        return !bytes.hasRemaining();
    }

    byte mark() {
        return bytes.get();
    }

    /** Moves past the mark if it is next. */
    boolean skip(byte mark) {
        boolean next = bytes.get(bytes.position()) == mark;
        if (next) {
            bytes.get();
        }
        return next;
    }

    long number() {
        long folded = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes.get();
            folded |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (folded >>> 1) ^ -(folded & 1);
            }
        }
        throw Refusal.malformed();
    }

    int integer() {
        return Math.toIntExact(number());
    }

    long bits() {
        return bytes.getLong();
    }

    byte[] block() {
        int length = integer();
        int start = take(length);
        return Arrays.copyOfRange(array, start, start + length);
    }

    String text() {
        int length = integer();
        if (length >= 0) {
            return new String(array, take(length), length, UTF_8);
        }
        int size = Math.multiplyExact(length, -Character.BYTES);
        return bytes.slice(take(size), size).asCharBuffer().toString();
    }

    /** Moves past some bytes, and returns where they start. */
    private int take(int length) {
        if (length < 0 || length > bytes.remaining()) {
            throw Refusal.malformed();
        }
        int start = bytes.position();
        bytes.position(start + length);
        return start;
    }
}
