package io.cacheguard.spring;

import io.cacheguard.spring.Meaning.Scope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** The names of all settings, taken from the records that hold them, and what a written name most likely means. */
final class Vocabulary {

    static final List<String> OF_A_NODE = settingsOf(CacheGuardProperties.class).toList();
    static final List<String> OF_A_CACHE = settingsOf(CacheSettings.class).toList();
    private static final List<String> OF_A_LIMIT =
            settingsOf(LimitSettings.class).toList();

    /** What follows the second word of a name: an owner and its setting, if the name has those. */
    private static final Pattern OWNED = Pattern.compile("(?is)cacheguard[._](?:shared[-_]?limits|[^._\\[]+)[._]?(.+)");

    /**
     * How many matching letters of a setting outweigh one typing error. So {@code shops.absnt.ttl} is a misspelt {@code
     * absent-ttl}, while {@code shops.agent.ttl} is the {@code ttl} of a cache with a dot in its name.
     */
    private static final int LETTERS_PER_ERROR = 4;

    private Vocabulary() {}

    /** @param errors how many letters must be added, dropped or changed for the written name to have this meaning */
    record Guess(Written written, Meaning meaning, int errors) {

        /** Boot binds a node's settings, and would pass over one with a dot in place of a dash. */
        boolean isRight() {
            return errors == 0
                    && (meaning.scope() != Scope.NODE
                            || written.variable()
                            || ConfigurationPropertyName.adapt(written.unindexed(), '.')
                                    .equals(ConfigurationPropertyName.adapt(meaning.property(), '.')));
        }

        private int likelihood() {
            return Written.letters(meaning.setting()).length() - LETTERS_PER_ERROR * errors;
        }
    }

    /** Returns the likeliest meaning among CacheGuard's own and these further settings of a node. */
    static Guess guess(Written written, List<String> further) {
        List<Meaning> meanings = new ArrayList<>();
        Stream.concat(OF_A_NODE.stream(), further.stream())
                .forEach(setting -> meanings.add(new Meaning(Scope.NODE, "", setting)));
        OF_A_CACHE.forEach(setting -> meanings.add(new Meaning(Scope.DEFAULTS, "", setting)));
        for (String owner : possibleOwners(written)) {
            OF_A_CACHE.forEach(setting -> meanings.add(new Meaning(Scope.CACHE, owner, setting)));
            OF_A_LIMIT.forEach(setting -> meanings.add(new Meaning(Scope.SHARED_LIMIT, owner, setting)));
        }
        String letters = Written.letters(written.unindexed());
        return meanings.stream()
                .map(meaning -> new Guess(written, meaning, errors(letters, meaning)))
                .max(Comparator.comparingInt(Guess::likelihood).thenComparingInt(guess -> -guess.errors()))
                .orElseThrow();
    }

    /** To leave out the word {@code defaults} is one error. */
    private static int errors(String letters, Meaning meaning) {
        int errors = distance(letters, Written.letters(meaning.property()));
        return meaning.scope() == Scope.DEFAULTS
                ? Math.min(errors, 1 + distance(letters, Written.letters("cacheguard." + meaning.setting())))
                : errors;
    }

    /** Without brackets, an owner's name may end at any dot. */
    private static List<String> possibleOwners(Written written) {
        Matcher owned = OWNED.matcher(written.name());
        if (!owned.matches()) {
            return List.of();
        }
        String rest = owned.group(1);
        if (rest.startsWith("[") && rest.contains("]")) {
            return List.of(rest.substring(0, rest.lastIndexOf(']') + 1));
        }
        String separators = written.variable() ? "._" : ".";
        return IntStream.range(1, rest.length())
                .filter(end -> separators.indexOf(rest.charAt(end)) >= 0)
                .mapToObj(end -> rest.substring(0, end))
                .toList();
    }

    /** Levenshtein's. */
    private static int distance(String from, String to) {
        int[] above = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int change = above[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(change, 1 + Math.min(above[j], row[j - 1]));
            }
            above = row;
        }
        return above[to.length()];
    }

    private static Stream<String> settingsOf(Class<?> settings) {
        return Arrays.stream(settings.getRecordComponents()).flatMap(component -> {
            String name = DataObjectPropertyName.toDashedForm(component.getName());
            return component.getType().isRecord()
                    ? settingsOf(component.getType()).map(nested -> name + "." + nested)
                    : Stream.of(name);
        });
    }
}
