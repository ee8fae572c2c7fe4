package io.cacheguard.domain.codec;

import java.lang.reflect.Type;

/** Makes the codec for each cache's value type. */
public interface ValueCodecs {

    /** Returns a codec for the type, which is {@code V} with all its type arguments. */
    <V> ValueCodec<V> forType(Type type);
}
