package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cacheguard.domain.store.SharedKey;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;

/**
 * The names of what is kept beside a shared entry. They come from the entry's key alone, and have no namespace. TAG is four
 * characters that put them in the entry's Cluster slot.
 *
 * <pre>
 * shops::42                      the value
 * cacheguard:{TAG}h:shops::42    its header
 * cacheguard:{TAG}s:shops::42    its state: ticket, last writes and holders
 * cacheguard:{TAG}k:shops::42    a copy that is kept past the expiry
 * cacheguard::clears             the recent clears
 * </pre>
 */
final class SharedLayout {
    static final byte[] CLEARS = "cacheguard::clears".getBytes(US_ASCII);
    static final String SIGNALS = "cacheguard::signals";

    private static final String OWN = "cacheguard:";
    private static final byte[] START = (OWN + "{????}?:").getBytes(US_ASCII);
    private static final Pattern OWN_KEY = Pattern.compile(OWN + "(\\{\\w{4}}[hsk]:|:clears\\z)");
    private static final int TAG_AT = OWN.length() + 1;
    private static final int TAG_LENGTH = 4;
    private static final byte[][] TAGS = tags();

    private SharedLayout() {}

    /** Returns the keys of the value, the header, the state and the kept copy. */
    static byte[][] keys(SharedKey key) {
        byte[] value = key.bytes();
        byte[] header = header(value);
        return new byte[][] {value, header, as('s', header.clone()), as('k', header.clone())};
    }

    static byte[] header(byte[] value) {
        byte[] header = Arrays.copyOf(START, START.length + value.length);
        System.arraycopy(TAGS[ClusterSlotHashUtil.calculateSlot(value)], 0, header, TAG_AT, TAG_LENGTH);
        System.arraycopy(value, 0, header, START.length, value.length);
        return as('h', header);
    }

    /** Returns the pattern for the states and kept copies of the entries that match a pattern. */
    static byte[] beside(SharedKey pattern) {
        return new SharedKey(OWN + "{????}[sk]:" + pattern.text()).bytes();
    }

    static SharedKey entryOf(byte[] beside) {
        return SharedKey.of(Arrays.copyOfRange(beside, START.length, beside.length));
    }

    /** A pattern such as {@code *} also matches the guard's own keys. */
    static boolean isEntry(SharedKey key) {
        return !OWN_KEY.matcher(key.text()).lookingAt();
    }

    /** Returns the channel on which a store hears of writes to what it holds, and of answers to its own notices. */
    static String inbox(String address) {
        return OWN + ":holder:" + address;
    }

    private static byte[] as(char kind, byte[] key) {
        key[START.length - 2] = (byte) kind;
        return key;
    }

    /** Gives each slot the first tag, counting in base 36 from 1000, that falls in it. Every node must compute the same. */
    private static byte[][] tags() {
        byte[][] tags = new byte[ClusterSlotHashUtil.SLOT_COUNT][];
        for (int number = Integer.parseInt("1000", Character.MAX_RADIX), left = tags.length; left > 0; number++) {
            byte[] tag = Integer.toString(number, Character.MAX_RADIX).getBytes(US_ASCII);
            int slot = ClusterSlotHashUtil.calculateSlot(tag);
            if (tags[slot] == null) {
                tags[slot] = tag;
                left--;
            }
        }
        return tags;
    }
}
