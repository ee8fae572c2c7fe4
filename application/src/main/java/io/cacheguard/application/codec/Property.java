package io.cacheguard.application.codec;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/** A stored field, with the slot that its value goes through. A failure below it gets the field's name. */
record Property(Field field, Slot slot) {

    static Property[] allOf(JavaType owner, Forms forms) {
        return Fields.stored(owner.getRawClass()).stream()
                .map(field -> new Property(field, forms.slot(owner, field)))
                .toArray(Property[]::new);
    }

    void write(Object owner, Writing out) {
        try {
            slot.write(Fields.get(field, owner), out);
        } catch (RuntimeException e) {
            throw Refusal.of(e).in(field);
        }
    }

    @Nullable
    Object read(Reading in) {
        try {
            return slot.read(in);
        } catch (RuntimeException e) {
            throw Refusal.of(e).in(field);
        }
    }
}
