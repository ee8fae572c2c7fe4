package io.cacheguard.application.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One value on its way into bytes. {@link Reading} is its mirror. */
final class Writing {

    /** Following lazy associations without a limit could load a whole database. */
    private static final int MAX_NESTED_LOADS = 3;

    private static final int MAX_NUMBER_BYTES = 10;

    /** Far above what a store takes, and far below what would exhaust a heap. */
    private static final int MAX_BYTES = 128 * 1024 * 1024;

    /** The classes that the declared type does not name, in the order of their first use. */
    final List<Class<?>> listed = new ArrayList<>();

    int depth;

    private final IdentityHashMap<Object, Integer> objects = new IdentityHashMap<>(4);
    private ByteBuffer bytes = ByteBuffer.allocate(256);
    private int nestedLoads;

    byte[] toBytes() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    void mark(byte mark) {
        room(1).put(mark);
    }

    /** Takes seven bits a byte, with the sign in the lowest, so that small numbers are short. */
    void number(long number) {
        ByteBuffer target = room(MAX_NUMBER_BYTES);
        long rest = (number << 1) ^ (number >> 63);
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            target.put((byte) (rest | 0x80));
        }
        target.put((byte) rest);
    }

    void bits(long bits) {
        room(Long.BYTES).putLong(bits);
    }

    void block(byte[] block) {
        number(block.length);
        room(block.length).put(block);
    }

    /** UTF-8 cannot hold half of a surrogate pair, so a text with one goes as its chars, after a negative length. */
    void text(String text) {
        if (isWellFormed(text)) {
            block(text.getBytes(UTF_8));
        } else {
            number(-text.length());
            text.chars().forEach(unit -> room(Character.BYTES).putChar((char) unit));
        }
    }

    /** Returns the object's number, from 1, if it has been written before, and otherwise gives it the next one. */
    @Nullable
    Integer numberOf(Object object) {
        return objects.putIfAbsent(object, objects.size() + 1);
    }

    /** Runs the writing of a collection that has yet to fetch its elements. */
    void loading(Runnable elements) {
        if (++nestedLoads > MAX_NESTED_LOADS) {
            throw new Refusal("its lazy collections lead to ever more of them; load them first, or return a DTO");
        }
        elements.run();
        nestedLoads--;
    }

    private static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }

    private ByteBuffer room(int needed) {
        if (bytes.remaining() < needed) {
            if (needed > MAX_BYTES - bytes.position()) {
                throw new Refusal("it takes more than %d bytes".formatted(MAX_BYTES));
            }
            bytes = ByteBuffer.allocate(Math.max(2 * bytes.capacity(), bytes.position() + needed + 64))
                    .put(bytes.flip());
        }
        return bytes;
    }
}
