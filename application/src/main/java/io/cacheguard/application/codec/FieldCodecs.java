package io.cacheguard.application.codec;

import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JacksonModule;

/**
 * Values as the bytes of their fields. Classes need no annotations, constructors or registration, and a declared type
 * may hold any of its subtypes. Every encoded value is decoded and compared once, and refused if it came back changed.
 */
public final class FieldCodecs implements ValueCodecs {

    private final Json json;
    private final TrustedClasses trusted;

    /** Takes Jackson modules for the types that their fields do not describe. */
    public FieldCodecs(JacksonModule... modules) {
        this(
                new Json(List.of(modules)),
                new TrustedClasses(
                        List.of(),
                        Objects.requireNonNullElse(
                                Thread.currentThread().getContextClassLoader(), FieldCodecs.class.getClassLoader())));
    }

    private FieldCodecs(Json json, TrustedClasses trusted) {
        this.json = json;
        this.trusted = trusted;
    }

    /**
     * Returns codecs under which {@code Object} and the JDK's other general types may also hold the classes of these
     * packages and their subpackages. Whoever can write to the store can have those classes instantiated.
     *
     * @param packages names of packages, or of single classes
     * @param loader finds the subtypes that stored values name
     */
    public FieldCodecs trusting(List<String> packages, ClassLoader loader) {
        return new FieldCodecs(json, new TrustedClasses(packages, loader));
    }

    @Override
    public <V> ValueCodec<V> forType(Type type) {
        return new FieldCodec<>(type, json, trusted);
    }
}
