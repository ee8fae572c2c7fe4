package io.cacheguard.spring.operations;

import java.util.Locale;

/** What things are called in tags and JSON. */
final class Names {
    private Names() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
