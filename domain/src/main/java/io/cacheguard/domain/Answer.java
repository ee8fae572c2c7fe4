package io.cacheguard.domain;

import java.util.Optional;

/**
 * The result of a read.
 *
 * @param value empty if the origin has no value for the key
 * @param source where the result came from
 */
public record Answer<V>(Optional<V> value, Source source) {

    /** Tells whether this is neither stale nor a fallback. Only a cache that has opted in gives such answers. */
    public boolean fresh() {
        return source != Source.STALE && source != Source.FALLBACK;
    }
}
