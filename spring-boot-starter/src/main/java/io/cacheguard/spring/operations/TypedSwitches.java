package io.cacheguard.spring.operations;

import io.cacheguard.domain.admin.Switches;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A change of switches as an operator types it. Null leaves a switch alone, and "default" returns it to its setting. */
record TypedSwitches(
        @Nullable String audit,
        @Nullable String bypass,
        @Nullable String concurrentLoads) {

    /** Refuses bad text at once, before any backend is asked. */
    UnaryOperator<Switches> asChange() {
        if (audit == null && bypass == null && concurrentLoads == null) {
            throw new IllegalArgumentException("Give at least one of audit, bypass and concurrentLoads");
        }
        Switches typed = new Switches(
                read("audit", audit, "a share such as 0.01 or 1%", TypedSwitches::share),
                read("bypass", bypass, "true or false", TypedSwitches::flag),
                read("concurrentLoads", concurrentLoads, "a whole number", Integer::valueOf));
        return earlier -> new Switches(
                audit == null ? earlier.audit() : typed.audit(),
                bypass == null ? earlier.bypass() : typed.bypass(),
                concurrentLoads == null ? earlier.concurrentLoads() : typed.concurrentLoads());
    }

    private static <T> @Nullable T read(
            String name, @Nullable String typed, String expected, Function<String, T> parser) {
        String text = typed == null ? "default" : typed.strip().toLowerCase(Locale.ROOT);
        try {
            return text.equals("default") ? null : parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "%s must be %s, or 'default', but is '%s'".formatted(name, expected, typed), e);
        }
    }

    private static double share(String text) {
        return text.endsWith("%")
                ? new BigDecimal(text.substring(0, text.length() - 1).strip()).doubleValue() / 100
                : new BigDecimal(text).doubleValue();
    }

    private static boolean flag(String text) {
        return switch (text) {
            case "true", "on", "yes", "1" -> true;
            case "false", "off", "no", "0" -> false;
            default -> throw new IllegalArgumentException();
        };
    }
}
