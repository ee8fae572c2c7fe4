package io.cacheguard.bootstrap.problem;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says why a body could not be read, in terms of the body instead of Java's classes. */
final class UnreadableJson {

    /** The parts of Jackson's messages that speak of its own settings. */
    private static final Pattern ADVICE_FOR_PROGRAMMERS = Pattern.compile(
            ": enable `.*|(, from| as) `[^`]*`| \\((consider enabling|not recognized as|start marker|for \\w+ starting).*");

    private UnreadableJson() {}

    static String explain(@Nullable Throwable cause) {
        if (cause instanceof UnrecognizedPropertyException unknown) {
            return "'%s' is not a known field; the fields are %s"
                    .formatted(StringUtils.truncate(unknown.getPropertyName()), unknown.getKnownPropertyIds());
        }
        if (cause instanceof MismatchedInputException mismatch) {
            return mismatch.getPath().isEmpty()
                    ? "The body must be one JSON object, with nothing after it"
                    : "%s must be a %s"
                            .formatted(
                                    mismatch.getPath().get(0).getPropertyName(),
                                    mismatch.getTargetType() == String.class ? "string" : "number");
        }
        if (cause instanceof JacksonException malformed) {
            String reason = ADVICE_FOR_PROGRAMMERS
                    .matcher(malformed.getOriginalMessage())
                    .replaceAll("");
            return "The body is not valid JSON%s: %s".formatted(place(malformed), reason);
        }
        return "The body is missing or incomplete; it must be a JSON object";
    }

    private static String place(JacksonException failure) {
        String field = failure.getPath().isEmpty()
                ? ""
                : " near " + failure.getPath().get(0).getPropertyName();
        TokenStreamLocation at = failure.getLocation();
        return at == null || at.getLineNr() < 1
                ? field
                : "%s (line %d, column %d)".formatted(field, at.getLineNr(), at.getColumnNr());
    }
}
