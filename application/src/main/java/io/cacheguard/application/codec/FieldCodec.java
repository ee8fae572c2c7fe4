package io.cacheguard.application.codec;

import com.google.common.primitives.Bytes;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.util.List;

/** The codec of one declared type. Its bytes are those of the root {@link Slot}, after a line that lists the {@link Subtypes} if there are any. */
final class FieldCodec<V> implements ValueCodec<V> {

    private final String schema;
    private final Subtypes subtypes;
    private final Slot root;

    FieldCodec(Type type, Json json, TrustedClasses trusted) {
        TypeShape shape = new TypeShape(type);
        this.schema = "fields of " + JdkValues.NAMED + '\n' + shape.describe();
        this.subtypes = new Subtypes(shape, trusted);
        this.root = new Forms(json, subtypes).slot(json.types().constructType(type));
    }

    @Override
    public String schema() {
        return schema;
    }

    @Override
    public byte[] encode(V value) {
        try {
            Writing out = new Writing();
            root.write(value, out);
            byte[] bytes =
                    out.listed.isEmpty() ? out.toBytes() : Bytes.concat(Subtypes.line(out.listed), out.toBytes());
            RoundTrip.check(value, decode(bytes, 0, bytes.length));
            return bytes;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw Refusal.of(e);
        }
    }

    @Override
    public boolean recognizes(byte[] bytes, int offset, int length) {
        int line = Subtypes.lineLength(bytes, offset, length);
        return line == 0 || subtypes.listedIn(bytes, offset, line).isPresent();
    }

    @Override
    @SuppressWarnings("unchecked") // The root slot reads nothing but its declared type.
    public V decode(byte[] bytes, int offset, int length) {
        int line = Subtypes.lineLength(bytes, offset, length);
        List<Class<?>> listed = line == 0
                ? List.of()
                : subtypes.listedIn(bytes, offset, line)
                        .orElseThrow(() -> new Refusal("it names a class that is unknown or different here"));
        try {
            Reading in = new Reading(bytes, offset + line, length - line, listed);
            Object value = root.read(in);
            if (value == null || !in.isAtEnd()) {
                throw Refusal.malformed();
            }
            return (V) value;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            // Bytes can describe a cycle that an application's hashCode follows without end.
            throw Refusal.of(e);
        }
    }
}
