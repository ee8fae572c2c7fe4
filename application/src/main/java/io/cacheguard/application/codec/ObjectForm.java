package io.cacheguard.application.codec;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/**
 * An object as a zero and its fields. One that has been written before is its number instead, so that shared objects
 * and two-way associations come back as they were.
 */
final class ObjectForm implements Form {

    private final Class<?> type;
    private final Property[] properties;
    private final Containers.@Nullable Contents inherited;
    private final Supplier<Object> maker;
    private final UnaryOperator<Object> resolver;

    /** The inherited contents are those of a class that extends one of the JDK's containers. */
    ObjectForm(JavaType declared, Forms forms, Containers.@Nullable Contents inherited) {
        this.type = declared.getRawClass();
        this.inherited = inherited;
        if (inherited == null && Fields.inheritsJdkState(type)) {
            throw new Refusal(type.getTypeName() + " inherits fields from the JDK, which cannot be read");
        }
        properties = Property.allOf(declared, forms);
        // Only a constructor sets up what is not stored, such as a transient lock.
        boolean allStored =
                inherited == null && properties.length == Fields.all(type).size();
        maker = allStored ? Instances.blank(type) : Instances.constructed(type);
        resolver = Instances.resolver(type);
    }

    @Override
    public void write(Object value, Writing out) {
        Integer number = out.numberOf(value);
        out.number(number == null ? 0 : number);
        if (number != null) {
            return;
        }
        for (Property property : properties) {
            property.write(value, out);
        }
        if (inherited != null) {
            inherited.write(value, out);
        }
    }

    @Override
    public Object read(Reading in) {
        int earlier = in.integer();
        if (earlier != 0) {
            return type.cast(in.objects.get(earlier - 1));
        }
        Object value = maker.get();
        int number = in.objects.size();
        in.objects.add(value);
        for (Property property : properties) {
            Fields.set(property.field(), value, property.read(in));
        }
        if (inherited != null) {
            inherited.replace(value, in);
        }
        Object resolved = resolver.apply(value);
        in.objects.set(number, resolved);
        return resolved;
    }
}
