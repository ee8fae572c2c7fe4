package io.cacheguard.domain;

/**
 * A key as adapters see it. Two are equal only if they stand for equal keys of one cache.
 *
 * @param cache the cache's name, which {@link Settings#name} has accepted
 * @param text the key as text, which may be empty and may hold any character
 */
public record CacheKey(String cache, String text) {

    /** The most characters that the text of a key may have. */
    public static final int MAX_LENGTH = 65_536;

    public CacheKey {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("A key of cache '%s' has %d characters; the limit is %d"
                    .formatted(cache, text.length(), MAX_LENGTH));
        }
    }
}
