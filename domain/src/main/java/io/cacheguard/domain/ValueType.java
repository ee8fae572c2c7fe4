package io.cacheguard.domain;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;

/**
 * Names a generic type, as in {@code new ValueType<List<Shop>>() {}}.
 *
 * @param <T> the type to name
 */
public abstract class ValueType<T> {

    private final Type type;

    protected ValueType() {
        if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)) {
            throw new IllegalArgumentException("A ValueType needs a type argument: new ValueType<List<Shop>>() {}");
        }
        type = parent.getActualTypeArguments()[0];
    }

    public final Type type() {
        return type;
    }
}
