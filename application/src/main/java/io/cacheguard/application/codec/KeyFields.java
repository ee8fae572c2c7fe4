package io.cacheguard.application.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields that identify a key, with the others left blank.
 *
 * <p>Which fields a written {@code equals} looks at is found by trying. Each field in turn is made as plain as it can be
 * while a copy still equals the key: blank, or for a string, stripped and in lower case. The result equals the key, so
 * unequal keys never get the same one. Each try is on a new copy, since {@code equals} may fill a cache in its object.
 */
final class KeyFields {

    private enum Equality {
        IDENTITY,
        BY_COMPONENTS,
        WRITTEN
    }

    /** The compiler's {@code equals} for a record is final; a written one hardly ever is. */
    private static final ClassValue<Equality> EQUALITY = new ClassValue<>() {
        @Override
        protected Equality computeValue(Class<?> type) {
            Method equals = Stream.of(type.getMethods())
                    .filter(method -> method.getName().equals("equals")
                            && Arrays.equals(method.getParameterTypes(), new Class<?>[] {Object.class}))
                    .findFirst()
                    .orElse(null);
            if (equals == null || equals.getDeclaringClass() == Object.class) {
                return Equality.IDENTITY;
            }
            return type.isRecord() && Modifier.isFinal(equals.getModifiers())
                    ? Equality.BY_COMPONENTS
                    : Equality.WRITTEN;
        }
    };

    private static final ClassValue<Function<@Nullable Object[], Object>> COPIERS = new ClassValue<>() {
        @Override
        protected Function<@Nullable Object[], Object> computeValue(Class<?> type) {
            if (type.isRecord()) {
                Constructor<?> constructor = Instances.canonicalConstructor(type);
                return values -> Instances.construct(constructor, values);
            }
            Supplier<Object> blank = Instances.blank(type);
            List<Field> fields = Fields.all(type);
            return values -> {
                Object copy = blank.get();
                for (int i = 0; i < values.length; i++) {
                    Fields.set(fields.get(i), copy, values[i]);
                }
                return copy;
            };
        }
    };

    private final Object key;
    private final Class<?> type;
    private final List<Field> fields;
    private final @Nullable Object[] values;

    private KeyFields(Object key, Class<?> type) {
        this.key = key;
        this.type = type;
        this.fields = Fields.all(type);
        this.values = new Object[fields.size()];
        try {
            Arrays.setAll(values, i -> Fields.get(fields.get(i), key));
        } catch (Refusal closed) {
            throw KeyText.refused(type, "its module is not open");
        }
    }

    static boolean equalByComponents(Class<?> type) {
        return type.isRecord() && EQUALITY.get(type) == Equality.BY_COMPONENTS;
    }

    static KeyFields all(Object key) {
        return new KeyFields(key, key.getClass());
    }

    static KeyFields identifying(Object key) {
        Class<?> type = key.getClass();
        if (Instances.isGenerated(type)) {
            throw KeyText.refused(type, "it is a proxy or a lambda");
        } else if (key instanceof AutoCloseable || Fields.inheritsJdkState(type)) {
            throw KeyText.refused(type, "it is not data");
        }
        KeyFields all = all(key);
        // An entity without an id may equal nothing but itself, which is as good as having no equals.
        if (EQUALITY.get(type) == Equality.WRITTEN && all.copyEqualsKey()) {
            return all.asMostGeneralClass().plainest();
        } else if (all.fields.isEmpty()) {
            throw KeyText.refused(type, "it has neither fields nor an equals");
        }
        return all;
    }

    /** A subclass that adds nothing to its parent's {@code equals} has the same keys as the parent. */
    private KeyFields asMostGeneralClass() {
        KeyFields general = this;
        for (Class<?> parent = type.getSuperclass();
                parent != null && !Fields.ofJdk(parent);
                parent = parent.getSuperclass()) {
            if (!Modifier.isAbstract(parent.getModifiers())) {
                KeyFields asParent = new KeyFields(key, parent);
                general = asParent.copyEqualsKey() ? asParent : general;
            }
        }
        return general;
    }

    private KeyFields plainest() {
        for (int i = 0; i < values.length; i++) {
            if (tryValue(i, Fields.blank(fields.get(i)))) {
                continue;
            }
            if (values[i] instanceof String text) {
                String stripped = tryValue(i, text.strip()) ? text.strip() : text;
                tryValue(i, stripped.toLowerCase(Locale.ROOT));
            } else if (values[i] instanceof BigDecimal number) {
                tryValue(i, number.stripTrailingZeros());
            }
        }
        return this;
    }

    /** Keeps the value if a copy with it still equals the key. */
    private boolean tryValue(int field, @Nullable Object plainer) {
        Object before = values[field];
        values[field] = plainer;
        if (Objects.equals(plainer, before) || copyEqualsKey()) {
            return true;
        }
        values[field] = before;
        return false;
    }

    private boolean copyEqualsKey() {
        try {
            Object copy = COPIERS.get(type).apply(values);
            return key.equals(copy) && copy.equals(key);
        } catch (RuntimeException | StackOverflowError needsTheField) {
            return false;
        }
    }

    Class<?> type() {
        return type;
    }

    int size() {
        return values.length;
    }

    Field field(int i) {
        return fields.get(i);
    }

    @Nullable
    Object value(int i) {
        return values[i];
    }

    boolean isBlank(int i) {
        return Objects.equals(Fields.blank(fields.get(i)), values[i]);
    }

    /** A field that shares its name with another is told apart by its class. */
    String label(int i) {
        Field field = fields.get(i);
        for (int earlier = 0; earlier < i; earlier++) {
            if (fields.get(earlier).getName().equals(field.getName())) {
                return field.getDeclaringClass().getName() + '.' + field.getName();
            }
        }
        return field.getName();
    }

    boolean includesItsHashCode() {
        return EQUALITY.get(type) == Equality.WRITTEN
                && IntStream.range(0, values.length)
                        .anyMatch(i -> !isBlank(i)
                                && values[i] instanceof Integer number
                                && fields.get(i)
                                        .getName()
                                        .toLowerCase(Locale.ROOT)
                                        .contains("hash")
                                && number == key.hashCode());
    }
}
