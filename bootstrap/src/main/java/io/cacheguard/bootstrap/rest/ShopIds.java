package io.cacheguard.bootstrap.rest;

import java.util.Arrays;
import java.util.List;
import org.springframework.util.StringUtils;

/** Reads the ids in a URL. Spring's own conversion would take both {@code 0x10} and {@code 1 6} for 16. */
final class ShopIds {

    static final int MAX_COUNT = 1_000;

    private ShopIds() {}

    static long one(String text) {
        return parse("id", text);
    }

    static List<Long> many(String text) {
        List<Long> ids = Arrays.stream(text.split(","))
                .filter(id -> !id.isBlank())
                .map(id -> parse("Each of ids", id))
                .toList();
        if (ids.size() > MAX_COUNT) {
            throw new BadInputException("ids may list at most %d ids, but lists %d".formatted(MAX_COUNT, ids.size()));
        }
        return ids;
    }

    private static long parse(String subject, String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException e) {
            throw new BadInputException("%s must be a whole number that fits in 64 bits, but is '%s'"
                    .formatted(subject, StringUtils.truncate(text)));
        }
    }
}
