package io.cacheguard.application.codec;

import com.google.common.primitives.Primitives;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/**
 * A place with a declared type: the root, a field or an element. Its first byte says whether it holds null, a value of
 * the class that one expects there, or one whose class is named by a tag. Fields need no names, since the schema has them.
 */
final class Slot {

    /** Stands in place of a slot after a container's last. */
    static final byte END = 0;

    private static final byte NULL = 1;
    private static final byte EXPECTED = 2;
    private static final byte TAGGED = 3;

    private static final int MAX_DEPTH = 1000;

    private record Variant(Class<?> kind, Form form) {}

    private final Forms forms;
    private final Subtypes subtypes;
    private final JavaType declared;
    private final Class<?> raw;
    private final Class<?> expected;

    /** Jackson alone handles the type, with all its subtypes. */
    private final boolean opaque;

    private final Map<Class<?>, Variant> byActualClass = new ConcurrentHashMap<>();
    private final Map<Class<?>, Form> byKind = new ConcurrentHashMap<>();

    /** Made on first use, since a type may contain itself. */
    private volatile @Nullable Form expectedForm;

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
            out.mark(NULL);
            return;
        } else if (++out.depth > MAX_DEPTH) {
            throw Refusal.tooDeep();
        }
        if (value.getClass() == expected || opaque) {
            out.mark(EXPECTED);
            expectedForm().write(value, out);
        } else {
            writeVariant(value, out);
        }
        out.depth--;
    }

    private void writeVariant(Object value, Writing out) {
        Variant variant = byActualClass.get(value.getClass());
        if (variant == null) {
            variant = byActualClass.computeIfAbsent(value.getClass(), this::variant);
        }
        if (variant.kind == expected) {
            out.mark(EXPECTED);
        } else {
            out.mark(TAGGED);
            subtypes.writeTag(variant.kind, out);
        }
        variant.form.write(value, out);
    }

    @Nullable
    Object read(Reading in) {
        byte mark = in.mark();
        if (mark == NULL) {
            return null;
        } else if ((mark != EXPECTED && mark != TAGGED) || ++in.depth > MAX_DEPTH) {
            throw Refusal.malformed();
        }
        Object value = (mark == EXPECTED ? expectedForm() : form(subtypes.readTag(in))).read(in);
        in.depth--;
        return value;
    }

    private Form expectedForm() {
        Form form = expectedForm;
        if (form == null) {
            form = forms.of(declared, expected);
            expectedForm = form;
        }
        return form;
    }

    private Variant variant(Class<?> actual) {
        if (!raw.isAssignableFrom(actual)) {
            throw new Refusal("a %s stands where a %s is declared".formatted(actual.getTypeName(), raw.getTypeName()));
        }
        Class<?> kind = kindOf(actual);
        return new Variant(kind, kind == expected ? expectedForm() : form(kind));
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
        return byKind.computeIfAbsent(kind, _ -> forms.of(declared, kind));
    }
}
