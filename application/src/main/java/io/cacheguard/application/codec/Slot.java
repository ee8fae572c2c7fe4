package io.cacheguard.application.codec;

import com.google.common.primitives.Primitives;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JavaType;

/**
 * A place with a declared type: the root, a field or an element. A value of the class that one expects there is written
 * bare. Any other is wrapped with a tag for its class, as in <code>{"Long":42}</code>.
 */
final class Slot {

    private record Variant(Class<?> kind, Form form) {}

    private final Forms forms;
    private final Subtypes subtypes;
    private final JavaType declared;
    private final Class<?> raw;
    private final Class<?> expected;

    /** Jackson alone handles the type, and may write it as an object, which would pass for a tag. */
    private final boolean opaque;

    private final Map<Class<?>, Variant> byActualClass = new ConcurrentHashMap<>();
    private final Map<Class<?>, Form> byKind = new ConcurrentHashMap<>();

    /** Made on first use, since a type may contain itself. */
    private volatile @Nullable Form bare;

    Slot(JavaType declared, Forms forms, Subtypes subtypes) {
        this.forms = forms;
        this.subtypes = subtypes;
        this.declared = declared;
        this.raw = Primitives.wrap(declared.getRawClass());
        this.opaque = forms.isOpaque(declared);
        this.expected = opaque ? raw : JdkValues.expectedFor(raw);
    }

    void write(@Nullable Object value, Writing out) {
        if (value == null) {
            out.json.writeNull();
        } else if (value.getClass() == expected || opaque) {
            bare().write(value, out);
        } else {
            writeVariant(value, out);
        }
    }

    private void writeVariant(Object value, Writing out) {
        Variant variant = byActualClass.computeIfAbsent(value.getClass(), this::variant);
        if (variant.kind == expected) {
            variant.form.write(value, out);
        } else {
            out.json.writeStartObject();
            out.json.writeName(out.tag(variant.kind));
            variant.form.write(value, out);
            out.json.writeEndObject();
        }
    }

    @Nullable
    Object readNext(Reading in) {
        in.json.nextToken();
        return read(in);
    }

    @Nullable
    Object read(Reading in) {
        JsonToken token = in.json.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        } else if (token == null || token.isStructEnd()) {
            throw Refusal.malformed();
        }
        return token == JsonToken.START_OBJECT && !opaque ? readVariant(in) : bare().read(in);
    }

    private Object readVariant(Reading in) {
        in.expectNext(JsonToken.PROPERTY_NAME);
        Form form = form(in.tagged(in.json.currentName()));
        in.json.nextToken();
        Object value = form.read(in);
        in.expectNext(JsonToken.END_OBJECT);
        return value;
    }

    private Form bare() {
        Form form = bare;
        if (form == null) {
            form = forms.of(declared, expected);
            bare = form;
        }
        return form;
    }

    private Variant variant(Class<?> actual) {
        if (!raw.isAssignableFrom(actual)) {
            throw new Refusal("a %s stands where a %s is declared".formatted(actual.getTypeName(), raw.getTypeName()));
        }
        Class<?> kind = kindOf(actual);
        return new Variant(kind, kind == expected ? bare() : form(kind));
    }

    /** Returns the class that a value is stored as: its own, or for many containers a plain one of the same sort. */
    private Class<?> kindOf(Class<?> actual) {
        Class<?> parent = actual.getSuperclass();
        if (parent != null && parent.isEnum()) {
            return parent;
        } else if (!Containers.isContainer(actual)) {
            return JdkValues.kindOf(actual);
        } else if (subtypes.admits(raw, actual) && Containers.canKeepItsClass(actual)) {
            return actual;
        }
        Class<?> plain = Containers.plainKindOf(actual);
        return raw.isAssignableFrom(plain) ? plain : expected;
    }

    private Form form(Class<?> kind) {
        Form known = byKind.get(kind);
        if (known != null) {
            return known;
        } else if (!subtypes.admits(raw, kind)) {
            throw Refusal.notAdmitted(kind, raw);
        }
        return byKind.computeIfAbsent(kind, unused -> forms.of(declared, kind));
    }
}
