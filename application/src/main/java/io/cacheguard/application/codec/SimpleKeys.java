package io.cacheguard.application.codec;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** The classes whose text says all about a value, and how a person's text turns back into one. */
final class SimpleKeys {

    private static final Map<Class<?>, Function<String, ?>> PARSERS =
            ImmutableMap.<Class<?>, Function<String, ?>>builder()
                    .put(String.class, text -> text)
                    .put(
                            Boolean.class,
                            text -> only(Stream.of(true, false)
                                    .filter(truth -> truth.toString().equalsIgnoreCase(text))))
                    .put(Character.class, text -> only(text.chars().mapToObj(unit -> (char) unit)))
                    .put(Byte.class, Byte::valueOf)
                    .put(Short.class, Short::valueOf)
                    .put(Integer.class, Integer::valueOf)
                    .put(Long.class, Long::valueOf)
                    .put(Float.class, Float::valueOf)
                    .put(Double.class, Double::valueOf)
                    .put(BigInteger.class, BigInteger::new)
                    .put(BigDecimal.class, BigDecimal::new)
                    .put(
                            UUID.class,
                            text -> only(Stream.of(UUID.fromString(text))
                                    .filter(id -> id.toString().equalsIgnoreCase(text))))
                    .put(Locale.class, text -> Locale.forLanguageTag(text.replace('_', '-')))
                    .put(Currency.class, text -> Currency.getInstance(text.toUpperCase(Locale.ROOT)))
                    .put(Instant.class, text -> Instant.parse(withT(text)))
                    .put(LocalDate.class, LocalDate::parse)
                    .put(LocalTime.class, LocalTime::parse)
                    .put(LocalDateTime.class, text -> LocalDateTime.parse(withT(text)))
                    .put(OffsetTime.class, OffsetTime::parse)
                    .put(OffsetDateTime.class, text -> OffsetDateTime.parse(withT(text)))
                    .put(ZonedDateTime.class, text -> ZonedDateTime.parse(withT(text)))
                    .put(Year.class, Year::parse)
                    .put(YearMonth.class, YearMonth::parse)
                    .put(MonthDay.class, MonthDay::parse)
                    .put(
                            Duration.class,
                            text -> Duration.parse(text.matches("(?i)\\d+[hms].*") ? "PT" + text : withP(text)))
                    .put(Period.class, text -> Period.parse(withP(text)))
                    .put(ZoneOffset.class, ZoneOffset::of)
                    .put(ZoneId.class, ZoneId::of)
                    .put(ZoneId.of("UTC").getClass(), ZoneId::of)
                    .build();

    /** What text may stand for where the key's type says little, the likeliest first. */
    private static final List<Class<?>> LIKELY = List.of(Long.class, Integer.class, UUID.class, String.class);

    private SimpleKeys() {}

    static boolean covers(Class<?> type) {
        return PARSERS.containsKey(type);
    }

    static Stream<Class<?>> publicTypes() {
        return PARSERS.keySet().stream().filter(type -> Modifier.isPublic(type.getModifiers()));
    }

    static String text(Object simple) {
        if (simple instanceof Locale locale) {
            String tag = locale.toLanguageTag();
            checkArgument(
                    Locale.forLanguageTag(tag).equals(locale), "A Locale in a cache key must have a language tag");
            return tag;
        }
        return simple.toString();
    }

    /** Spaces around the text may belong to a string or a character, so both readings count. */
    static <K> List<K> parse(Class<K> type, String typed) {
        if (type.isEnum()) {
            String name = typed.strip().replaceAll("[ -]+", "_");
            return Stream.of(type.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equalsIgnoreCase(name))
                    .sorted(Comparator.comparing(
                            constant -> !((Enum<?>) constant).name().equals(name)))
                    .toList();
        }
        return (covers(type) ? Stream.<Class<?>>of(type) : LIKELY.stream().filter(type::isAssignableFrom))
                .flatMap(kind -> (kind == Locale.class ? Stream.of(typed.strip()) : Stream.of(typed, typed.strip()))
                        .flatMap(text -> attempt(kind, text)))
                .distinct()
                .map(type::cast)
                .toList();
    }

    private static Stream<Object> attempt(Class<?> kind, String text) {
        try {
            return Stream.of(requireNonNull(PARSERS.get(kind)).apply(text));
        } catch (IllegalArgumentException | DateTimeException doesNotFit) {
            return Stream.empty();
        }
    }

    private static Object only(Stream<?> candidates) {
        List<?> all = candidates.toList();
        checkArgument(all.size() == 1);
        return all.get(0);
    }

    private static String withT(String dateAndTime) {
        return dateAndTime.replace(' ', 'T');
    }

    private static String withP(String amount) {
        return amount.matches("\\d.*") ? 'P' + amount : amount;
    }
}
