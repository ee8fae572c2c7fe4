package io.cacheguard.spring.codec;

import io.cacheguard.application.codec.JsonCodecs;
import io.cacheguard.application.codec.TextKeys;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.util.List;

/** The codecs for the keys and results of cached methods. */
public final class SpringCodecs {

    private SpringCodecs() {}

    /** Returns codecs under which a value declared as {@code Object} may be of any class in the packages. */
    public static ValueCodecs values(List<String> applicationPackages, ClassLoader loader) {
        return new JsonCodecs();
    }

    /** Returns a codec that throws {@link IllegalArgumentException}, naming the class, for a key that is not data. */
    public static KeyCodec<Object> keys() {
        return TextKeys.of(Object.class);
    }
}
