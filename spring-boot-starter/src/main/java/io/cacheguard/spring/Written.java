package io.cacheguard.spring;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A {@code cacheguard.*} property as its author wrote it. Boot's own view of names will not do, since it splits a cache's
 * name at each dot and drops its colons and all letters beyond ASCII.
 *
 * @param value without placeholders and surrounding spaces; empty stands for no value
 * @param variable whether it is an environment variable, in whose name {@code _} stands for a dot or a dash
 */
record Written(String name, String value, boolean variable) {

    private static final Pattern PROPERTY = Pattern.compile("(?i)cacheguard\\..+");
    private static final Pattern VARIABLE = Pattern.compile("(?i)cacheguard[._].+");
    private static final Pattern INDEX = Pattern.compile("(\\[\\d+]|_\\d+_?)$");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

    /** Returns all of them, the one with the highest precedence first. */
    static List<Written> allIn(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .flatMap(source ->
                        source instanceof EnumerablePropertySource<?> listed ? in(listed, environment) : Stream.empty())
                .toList();
    }

    private static Stream<Written> in(EnumerablePropertySource<?> source, ConfigurableEnvironment environment) {
        boolean variables = source instanceof SystemEnvironmentPropertySource;
        return Arrays.stream(source.getPropertyNames())
                .filter((variables ? VARIABLE : PROPERTY).asMatchPredicate())
                .map(name -> new Written(
                        name,
                        environment
                                .resolvePlaceholders(Objects.toString(source.getProperty(name), ""))
                                .strip(),
                        variables));
    }

    /** Returns what all spellings of a name have in common. */
    static String letters(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Returns the name of the list, if this is an element of one. */
    String unindexed() {
        return INDEX.matcher(name).replaceFirst("");
    }

    RuntimeException refused(String reason) {
        return new InvalidConfigurationPropertyValueException(name, value, reason);
    }
}
