package io.cacheguard.application.codec;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;

/** A value as Jackson, or a module of the application's, writes it: a string, a number, an enum and the like. */
final class JacksonForm implements Form {

    private final JavaType type;
    private volatile @Nullable ValueSerializer<Object> serializer;
    private volatile @Nullable ValueDeserializer<Object> deserializer;

    JacksonForm(JavaType type) {
        this.type = type;
    }

    @Override
    public void write(Object value, Writing out) {
        ValueSerializer<Object> known = serializer;
        if (known == null) {
            known = out.context.findRootValueSerializer(type);
            serializer = known;
        }
        known.serialize(value, out.json, out.context);
    }

    @Override
    public Object read(Reading in) {
        ValueDeserializer<Object> known = deserializer;
        if (known == null) {
            known = in.context().findRootValueDeserializer(type);
            deserializer = known;
        }
        return known.deserialize(in.json, in.context());
    }
}
