package io.cacheguard.application.codec;

import com.google.common.base.Throwables;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Stream;

/**
 * Why a value cannot be written or read. It ends up in logs, so it names classes and fields but never data, and has no
 * cause: the messages of Jackson and of an application's constructors quote values and the keys of maps.
 */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;
    private static final int MAX_FIELDS_IN_PATH = 12;

    private final List<String> path;
    private final String reason;

    Refusal(String reason) {
        this(List.of(), reason);
    }

    private Refusal(List<String> path, String reason) {
        super((path.isEmpty() ? "value" : "value." + String.join(".", path)) + ": " + reason, null, false, false);
        this.path = path;
        this.reason = reason;
    }

    static Refusal malformed() {
        return new Refusal("the bytes are not a value of this type");
    }

    static Refusal tooDeep() {
        return new Refusal("it is too deep, or refers back to itself in a way that cannot be rebuilt");
    }

    static Refusal notAdmitted(Class<?> type, Class<?> declared) {
        if (Instances.isGenerated(type)) {
            return new Refusal(type.getTypeName() + " is a generated class; lambdas and proxies are never cached");
        }
        return new Refusal(
                "%s is neither a value of the JDK's nor in a trusted package, so it cannot stand for a %s; declare its type"
                        .formatted(type.getTypeName(), declared.getTypeName()));
    }

    /** Restates any failure without the data. */
    static Refusal of(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        if (root instanceof Refusal refusal) {
            return refusal;
        } else if (root instanceof StackOverflowError) {
            return tooDeep();
        }
        return new Refusal("converting it failed with " + root.getClass().getName());
    }

    /** Returns this refusal as the owner of the field sees it. */
    Refusal in(Field field) {
        return new Refusal(
                Stream.concat(Stream.of(field.getName()), path.stream())
                        .limit(MAX_FIELDS_IN_PATH)
                        .toList(),
                reason);
    }
}
