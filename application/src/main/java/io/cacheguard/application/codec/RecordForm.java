package io.cacheguard.application.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/** A record as its components. It is made by its canonical constructor. */
final class RecordForm implements Form {

    private final Property[] properties;
    private final int[] positions;
    private final @Nullable Object[] blanks;
    private final Constructor<?> constructor;

    RecordForm(JavaType type, Forms forms) {
        List<Field> components = Fields.all(type.getRawClass());
        properties = Property.allOf(type, forms);
        positions = Stream.of(properties)
                .mapToInt(property -> components.indexOf(property.field()))
                .toArray();
        blanks = components.stream().map(Fields::blank).toArray();
        constructor = Instances.canonicalConstructor(type.getRawClass());
    }

    @Override
    public void write(Object value, Writing out) {
        for (Property property : properties) {
            property.write(value, out);
        }
    }

    @Override
    public Object read(Reading in) {
        @Nullable Object[] arguments = blanks.clone();
        for (int i = 0; i < properties.length; i++) {
            arguments[positions[i]] = properties[i].read(in);
        }
        return Instances.construct(constructor, arguments);
    }
}
