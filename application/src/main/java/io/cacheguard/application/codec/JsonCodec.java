package io.cacheguard.application.codec;

import com.google.common.primitives.Bytes;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.util.List;
import tools.jackson.core.JsonParser;

/** The codec of one declared type. Its bytes are JSON, after a line that lists the {@link Subtypes} if there are any. */
final class JsonCodec<V> implements ValueCodec<V> {

    private final Json json;
    private final String schema;
    private final Subtypes subtypes;
    private final Slot root;

    JsonCodec(Type type, Json json, Trust trust) {
        TypeShape shape = new TypeShape(type);
        this.json = json;
        this.schema = "json fields\n" + shape.describe();
        this.subtypes = new Subtypes(shape, trust);
        this.root = new Forms(json, subtypes).slot(json.types().constructType(type));
    }

    @Override
    public String schema() {
        return schema;
    }

    @Override
    public byte[] encode(V value) {
        try {
            Writing writing = new Writing(root, value, subtypes);
            byte[] body = json.write(writing);
            byte[] bytes = writing.listed().isEmpty() ? body : Bytes.concat(Subtypes.line(writing.listed()), body);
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
        try (JsonParser parser = json.parser(bytes, offset + line, length - line)) {
            Object value = root.readNext(new Reading(parser, subtypes, listed));
            if (value == null || parser.nextToken() != null) {
                throw Refusal.malformed();
            }
            return (V) value;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            // Bytes can describe a cycle that an application's hashCode follows without end.
            throw Refusal.of(e);
        }
    }
}
