package io.cacheguard.domain.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * The exact bytes of a key, or of a Redis glob pattern over keys.
 *
 * @param text one character for each byte
 */
public record SharedKey(String text) {

    public static SharedKey of(byte[] bytes) {
        return new SharedKey(new String(bytes, ISO_8859_1));
    }

    public byte[] bytes() {
        return text.getBytes(ISO_8859_1);
    }

    /** Returns what every key that matches this pattern begins with: all before its first special character. */
    public String literalPrefix() {
        int end = 0;
        while (end < text.length() && "*?[\\".indexOf(text.charAt(end)) < 0) {
            end++;
        }
        return text.substring(0, end);
    }
}
