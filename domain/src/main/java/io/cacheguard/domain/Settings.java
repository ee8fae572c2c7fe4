package io.cacheguard.domain;

import java.time.Duration;
import java.util.regex.Pattern;

/** Checks of settings, with errors that name the setting and the bad value. */
public final class Settings {

    private static final Pattern NAME = Pattern.compile("[^\\p{C}]{1,200}");
    private static final Duration SHORTEST = Duration.ofMillis(1);
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Settings() {}

    /** Returns the name of a cache or namespace, without surrounding spaces, if it has 1 to 200 printable characters. */
    public static String name(String setting, String value) {
        String name = value.strip();
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("%s must be 1 to 200 printable characters, but is '%s'"
                    .formatted(setting, value.replaceAll("\\p{C}", "?")));
        }
        return name;
    }

    /** Like {@link #duration}, for a setting that zero turns off. */
    public static Duration durationOrZero(String setting, Duration value) {
        return value.isZero() ? value : duration(setting, value);
    }

    public static double share(String setting, double value) {
        if (!(value >= 0 && value <= 1)) {
            throw new IllegalArgumentException("%s must be between 0 and 1, but is %s".formatted(setting, value));
        }
        return value;
    }

    public static void atLeast(String setting, long value, long least) {
        if (value < least) {
            throw new IllegalArgumentException("%s must be at least %d, but is %d".formatted(setting, least, value));
        }
    }

    /** Returns the duration if it is between a millisecond and a hundred years. */
    public static Duration duration(String setting, Duration value) {
        if (value.compareTo(SHORTEST) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    "%s must be between 1 ms and 100 years, but is %s".formatted(setting, value));
        }
        return value;
    }
}
