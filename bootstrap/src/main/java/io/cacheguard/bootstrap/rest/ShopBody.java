package io.cacheguard.bootstrap.rest;

import static io.swagger.v3.oas.annotations.media.Schema.AccessMode.READ_ONLY;
import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import io.cacheguard.bootstrap.shop.ShopDetails;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The body of a write as it was sent, and its checks. Numbers arrive exact, so that none is rounded unnoticed. */
record ShopBody(
        @Schema(accessMode = READ_ONLY, implementation = Long.class) @Nullable
        BigDecimal id,

        @Schema(requiredMode = REQUIRED, maxLength = MAX_NAME, example = "Corner Bakery") @Nullable
        String name,

        @Schema(maxLength = MAX_ADDRESS, example = "3 Mill Lane") @Nullable
        String address,

        @Schema(requiredMode = REQUIRED, implementation = Long.class, minimum = "0", example = "80") @Nullable
        BigDecimal avgPrice,

        @Schema(minimum = "0", maximum = "" + MAX_SCORE, example = "4.5") @Nullable
        BigDecimal score) {

    private static final int MAX_NAME = 200;
    private static final int MAX_ADDRESS = 500;
    private static final int MAX_SCORE = 5;

    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cf}\\s]*");

    /** Control characters but tabs and line breaks, and halves of surrogate pairs, which UTF-8 cannot store. */
    private static final Pattern NOT_TEXT = Pattern.compile("[\\p{Cc}\\p{Cs}&&[^\\t\\r\\n]]");

    /** Returns the details for a new shop, which gets an id of its own whatever the body says. */
    ShopDetails details() {
        return new ShopDetails(checkedName(), checkedAddress(), checkedPrice(), checkedScore());
    }

    /** Returns the details for the shop that the path names. */
    ShopDetails detailsOf(long pathId) {
        if (id != null && id.compareTo(BigDecimal.valueOf(pathId)) != 0) {
            throw new BadInputException("id is %s in the body but %d in the path".formatted(id, pathId));
        }
        return details();
    }

    private String checkedName() {
        if (name == null || INVISIBLE.matcher(name).matches()) {
            throw new BadInputException("name is required and must not be blank");
        }
        return text("name", name, MAX_NAME);
    }

    private @Nullable String checkedAddress() {
        return address == null ? null : text("address", address, MAX_ADDRESS);
    }

    private long checkedPrice() {
        if (avgPrice == null) {
            throw new BadInputException("avgPrice is required");
        }
        if (!within(avgPrice, Long.MAX_VALUE) || avgPrice.stripTrailingZeros().scale() > 0) {
            throw new BadInputException(
                    "avgPrice must be a whole number from 0 to %d, but is %s".formatted(Long.MAX_VALUE, avgPrice));
        }
        return avgPrice.longValueExact();
    }

    private @Nullable Double checkedScore() {
        if (score == null) {
            return null;
        }
        if (!within(score, MAX_SCORE)) {
            throw new BadInputException("score must be from 0 to %d, but is %s".formatted(MAX_SCORE, score));
        }
        return score.doubleValue();
    }

    private static boolean within(BigDecimal number, long max) {
        return number.signum() >= 0 && number.compareTo(BigDecimal.valueOf(max)) <= 0;
    }

    private static String text(String field, String sent, int maxLength) {
        Matcher notText = NOT_TEXT.matcher(sent);
        if (notText.find()) {
            throw new BadInputException("%s must not hold U+%04X, which is a control character or a lone surrogate"
                    .formatted(field, sent.codePointAt(notText.start())));
        }
        String text = sent.strip();
        int length = text.codePointCount(0, text.length());
        if (length > maxLength) {
            throw new BadInputException(
                    "%s may have at most %d characters, but has %d".formatted(field, maxLength, length));
        }
        return text;
    }
}
