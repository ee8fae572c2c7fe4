package io.cacheguard.spring.cache;

import io.cacheguard.domain.codec.KeyCodec;
import java.util.List;

/** The text of the keys of Spring's caches: {@code Long:42}, or behind a prefix {@code "acme:"+Long:42}. */
record CacheKeys(KeyCodec<Object> codec) implements KeyCodec<Object> {

    /** A key that is text already, and so can no longer be changed by the method that it was given to. */
    record Encoded(String text) {}

    @Override
    public String encode(Object key) {
        if (key instanceof Encoded encoded) {
            return encoded.text();
        }
        return key instanceof RedisSettings.Prefixed prefixed
                ? codec.encode(prefixed.prefix()) + '+' + codec.encode(prefixed.key())
                : codec.encode(key);
    }

    @Override
    public String schema() {
        return codec.schema();
    }

    @Override
    public List<Object> parse(String typed) {
        return codec.parse(typed);
    }
}
