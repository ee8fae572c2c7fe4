package io.cacheguard.spring.cache;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A value in one of Spring's caches, which may hold the results of several methods.
 *
 * @param format which of the cache's {@link Formats} it is written in
 * @param ttl its own, if it has one and was not decoded
 */
record Cached(long format, Object value, @Nullable Duration ttl) {

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cached cached && format == cached.format && value.equals(cached.value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return value.toString();
    }
}
