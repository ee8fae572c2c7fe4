package io.cacheguard.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cacheguard.spring.Vocabulary.Guess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Refuses misspelt properties. An application may add {@code cacheguard.*} properties of its own in its IDE metadata. */
final class Spelling {

    private static final String PREFIX = "cacheguard.";
    private static final String METADATA = "classpath*:META-INF/*spring-configuration-metadata.json";
    private static final Pattern IN_A_SECTION =
            Pattern.compile("(?i)cacheguard[._](defaults|caches|shared_?limits)[._].+");
    private static final int ERRORS_OF_A_SLIP = 2;

    private Spelling() {}

    /** Returns the properties that are CacheGuard's own, with their meanings, or names each that nobody knows. */
    static List<Guess> check(List<Written> properties, @Nullable ClassLoader loader) {
        properties.forEach(Spelling::refuseRemoved);
        Map<Boolean, List<Guess>> known = properties.stream()
                .map(written -> Vocabulary.guess(written, List.of()))
                .collect(Collectors.partitioningBy(Guess::isRight));
        refuseUndeclared(known.getOrDefault(false, List.of()), loader);
        return known.getOrDefault(true, List.of());
    }

    /** Tells whether any of these is a setting with a value, or a misspelt one. */
    static boolean anyIsMeantAsASetting(List<Written> properties) {
        return properties.stream()
                .anyMatch(written -> isRollout(written) || isMeantAsASetting(Vocabulary.guess(written, List.of())));
    }

    private static boolean isRollout(Written written) {
        return Written.letters(written.name()).equals("cacheguardrollout")
                && !written.value().isEmpty();
    }

    private static void refuseRemoved(Written written) {
        if (isRollout(written)) {
            throw written.refused(
                    "This setting has been removed, since entries now live under Spring's own keys; the changelog has the upgrade steps. "
                            + "In place of 'off', set cacheguard.enabled=false, or cacheguard.caches.NAME.enabled=false for one cache");
        }
    }

    private static void refuseUndeclared(List<Guess> unknown, @Nullable ClassLoader loader) {
        if (unknown.isEmpty()) {
            return;
        }
        List<String> declared = declaredInMetadata(loader);
        String complaints = unknown.stream()
                .map(guess -> Vocabulary.guess(guess.written(), declared))
                .filter(guess -> !guess.isRight() && isMeantAsASetting(guess))
                .map(guess -> "%s is not a setting. Did you mean %s?"
                        .formatted(guess.written().name(), guess.meaning().property()))
                .distinct()
                .collect(joining(System.lineSeparator()));
        if (!complaints.isEmpty()) {
            throw new IllegalArgumentException(complaints);
        }
    }

    /**
     * An empty section of a YAML file is a property without a value. And not every variable is meant as a setting:
     * Kubernetes makes {@code CACHEGUARD_PORT} and more for a service of that name.
     */
    private static boolean isMeantAsASetting(Guess guess) {
        Written written = guess.written();
        boolean looksLikeOne = !written.variable()
                || guess.errors() <= ERRORS_OF_A_SLIP
                || IN_A_SECTION.matcher(written.name()).matches();
        return !written.value().isEmpty() && looksLikeOne;
    }

    private static List<String> declaredInMetadata(@Nullable ClassLoader loader) {
        try {
            List<String> settings = new ArrayList<>();
            for (Resource file : new PathMatchingResourcePatternResolver(loader).getResources(METADATA)) {
                settings.addAll(declaredIn(file.getContentAsString(UTF_8)));
            }
            return settings;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A map's own name is no setting, only its entries are. */
    private static List<String> declaredIn(String json) {
        if (!json.contains('"' + PREFIX)
                || !(JsonParserFactory.getJsonParser().parseMap(json).get("properties")
                        instanceof List<?> properties)) {
            return List.of();
        }
        return properties.stream()
                .map(property -> (Map<?, ?>) property)
                .filter(property -> !String.valueOf(property.get("type")).startsWith(Map.class.getName()))
                .map(property -> String.valueOf(property.get("name")))
                .filter(name -> name.startsWith(PREFIX))
                .map(name -> name.substring(PREFIX.length()))
                .filter(setting -> !setting.startsWith("defaults."))
                .toList();
    }
}
