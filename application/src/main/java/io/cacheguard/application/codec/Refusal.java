package io.cacheguard.application.codec;

import com.google.common.base.Throwables;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.exc.InvalidDefinitionException;

/**
 * Why a value cannot be written or read. It ends up in logs, so it names classes and fields but never data, and has no
 * cause: the messages of Jackson and of an application's constructors quote values and the keys of maps.
 */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;
    private static final int MAX_FIELDS_IN_PATH = 12;

    Refusal(String reason) {
        super(reason);
    }

    static Refusal outsideShape(Class<?> type) {
        return new Refusal(type.getTypeName()
                + " is not part of the declared type; only sealed and @JsonSubTypes hierarchies may have subclasses,"
                + " and proxies are never cached");
    }

    /** Restates any failure without the data. */
    static Refusal of(RuntimeException failure) {
        return failure instanceof Refusal refusal ? refusal : new Refusal(path(failure) + ": " + reason(failure));
    }

    private static String path(RuntimeException failure) {
        List<JacksonException.Reference> steps = failure instanceof JacksonException json ? json.getPath() : List.of();
        return steps.stream()
                .filter(Refusal::isField)
                .limit(MAX_FIELDS_IN_PATH)
                .map(step -> '.' + step.getPropertyName())
                .collect(Collectors.joining("", "value", ""));
    }

    private static boolean isField(JacksonException.Reference step) {
        Object owner = step.from();
        return owner != null
                && !(owner instanceof Map)
                && Fields.all(owner instanceof Class<?> type ? type : owner.getClass()).stream()
                        .anyMatch(field -> field.getName().equals(step.getPropertyName()));
    }

    private static String reason(RuntimeException failure) {
        Throwable root = Throwables.getRootCause(failure);
        if (root instanceof Refusal) {
            return String.valueOf(root.getMessage());
        } else if (root instanceof StreamConstraintsException) {
            return "it refers back to itself, or is too deep or too long for JSON";
        } else if (root instanceof InvalidDefinitionException definition && definition.getType() != null) {
            return ("JSON cannot hold a %s; a class needs a constructor that takes nothing or all of its fields, an"
                            + " abstract type must be sealed, and a value must not refer to itself")
                    .formatted(definition.getType().toCanonical());
        }
        return "converting it failed with " + root.getClass().getName();
    }
}
