package io.cacheguard.application.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.application.codec.Samples.Box;
import io.cacheguard.application.codec.Samples.Circle;
import io.cacheguard.application.codec.Samples.Entity;
import io.cacheguard.application.codec.Samples.Nothing;
import io.cacheguard.application.codec.Samples.Person;
import io.cacheguard.application.codec.Samples.Size;
import io.cacheguard.application.codec.Samples.Square;
import io.cacheguard.domain.codec.KeyCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Period;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TextKeysTest {

    private static final KeyCodec<Object> ANY = TextKeys.of(Object.class);

    private record Pair(Object left, Object right) {}

    private record Names(String first, String last) {}

    private record AnyCase(String text) {
        @Override
        public boolean equals(Object other) {
            return other instanceof AnyCase that && text.equalsIgnoreCase(that.text);
        }

        @Override
        public int hashCode() {
            return text.length();
        }
    }

    @Test
    void ordinaryKeysAreReadable() {
        assertThat(TextKeys.of(Long.class).encode(42L)).isEqualTo("42");
        assertThat(TextKeys.of(String.class).encode("a \"b\"")).isEqualTo("a \"b\"");
        assertThat(TextKeys.of(Size.class).encode(Size.LARGE)).isEqualTo("LARGE");
        assertThat(TextKeys.of(LocalDate.class).encode(LocalDate.EPOCH)).isEqualTo("1970-01-01");
        assertThat(TextKeys.of(Locale.class).encode(Locale.CANADA_FRENCH)).isEqualTo("fr-CA");
        assertThat(TextKeys.of(Person.class).encode(new Person("eu", 42))).isEqualTo("(\"eu\",42)");
        assertThat(ANY.encode(List.of("eu", 42L))).isEqualTo("[\"eu\",Long:42]");
    }

    @Test
    void unequalKeysHaveDifferentTextsHoweverTheyAreNested() {
        List<Object> parts = Arrays.asList(
                null,
                "null",
                "",
                " ",
                "a",
                "A",
                'a',
                ",",
                "a,a",
                "\"",
                "\\",
                "\\\"",
                "a\",\"a",
                "=",
                "[]",
                "1",
                "Long:1",
                "\ud800",
                "\udc00",
                "?",
                1,
                1L,
                (short) 1,
                (byte) 1,
                '1',
                1f,
                1d,
                0d,
                -0d,
                Double.NaN,
                true,
                "true",
                BigInteger.ONE,
                BigDecimal.ONE,
                new BigDecimal("1.0"),
                Size.SMALL,
                Size.LARGE,
                "SMALL",
                Month.MAY,
                Year.of(1),
                Period.ofYears(1),
                Period.ofMonths(12),
                ZoneOffset.UTC,
                ZoneId.of("UTC"),
                Instant.EPOCH,
                Instant.EPOCH.atZone(ZoneOffset.UTC),
                Instant.EPOCH.atOffset(ZoneOffset.UTC),
                Locale.ROOT,
                Locale.FRENCH,
                "fr",
                Currency.getInstance("EUR"),
                List.of(),
                Set.of(),
                Map.of(),
                Optional.empty(),
                new Nothing(),
                new Circle(1),
                new Square(1));
        Set<Object> keys = new HashSet<>(parts);
        for (Object left : parts) {
            keys.addAll(List.of(
                    Collections.singletonList(left),
                    Collections.singleton(left),
                    Optional.ofNullable(left),
                    new Box<>(left)));
            for (Object right : parts) {
                List<Object> both = Arrays.asList(left, right);
                keys.addAll(List.of(
                        both,
                        List.of(both),
                        new HashSet<>(both),
                        Collections.singletonMap(left, right),
                        new Pair(left, right)));
            }
        }
        keys.remove(null);

        assertThat(keys.stream().collect(Collectors.groupingBy(ANY::encode)).values())
                .filteredOn(sharingAText -> sharingAText.size() > 1)
                .isEmpty();
    }

    @Test
    void noStringCanImitateTheEndOfAComponent() {
        List<String> texts = List.of("");
        for (int length = 0; length < 4; length++) {
            texts = texts.stream()
                    .flatMap(text -> Stream.of(text, text + '"', text + '\\', text + ','))
                    .distinct()
                    .toList();
        }
        KeyCodec<Names> codec = TextKeys.of(Names.class);
        Set<String> encoded = new HashSet<>();
        for (String first : texts) {
            texts.forEach(last -> encoded.add(codec.encode(new Names(first, last))));
        }

        assertThat(encoded.size()).isEqualTo(texts.size() * texts.size());
    }

    @Test
    void equalKeysHaveOneTextWhateverTheirClassOrOrder() {
        Map<String, Long> backwards = new TreeMap<>(Comparator.reverseOrder());
        backwards.putAll(Map.of("a", 1L, "b", 2L));

        assertOneText(List.of(1L, 2L), new ArrayList<>(List.of(1L, 2L)));
        assertOneText(new LinkedHashSet<>(List.of(2L, 1L)), new TreeSet<>(List.of(1L, 2L)));
        assertOneText(EnumSet.allOf(Size.class), Set.of(Size.LARGE, Size.SMALL));
        assertOneText(new Box<>(backwards), new Box<>(new TreeMap<>(Map.of("a", 1L, "b", 2L))));
        assertOneText(Double.NaN, Double.longBitsToDouble(0x7ff8000000000001L));
        assertOneText(Duration.ofMinutes(60), Duration.ofHours(1));
        assertOneText(ZoneId.of("+01:00"), ZoneOffset.ofHours(1));
    }

    @Test
    void floatingPointKeysHaveTheirShortestText() {
        // Nodes must agree, and 1.9999999999999998E23 and 1.17549435E-38 stand for the same numbers.
        assertThat(TextKeys.of(Double.class).encode(Double.valueOf("2e23"))).isEqualTo("2.0E23");
        assertThat(ANY.encode(Float.MIN_NORMAL)).isEqualTo("Float:1.1754944E-38");
    }

    @Test
    void aTypeWhoseEqualityIsUnknownIsRefusedAtOnce() {
        assertThat(List.of(Entity.class, AnyCase.class, byte[].class, Date.class, StringBuilder.class))
                .allSatisfy(type -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> TextKeys.of(type))
                        .withMessageContainingAll(type.getTypeName(), "keyCodec"));
    }

    @Test
    void aPartWhoseEqualityIsUnknownIsRefusedWithoutQuotingIt() {
        assertThat(List.of(new AnyCase("s3cret"), CharBuffer.wrap("s3cret"), new String[] {"s3cret"}))
                .allSatisfy(part -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> ANY.encode(new Box<>(part)))
                        .withMessageContaining(part.getClass().getTypeName())
                        .withMessageNotContaining("s3cret"));
    }

    @Test
    @SuppressWarnings("deprecation") // Only the constructors make such a locale.
    void aLocaleWithoutALanguageTagIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ANY.encode(new Locale("en_US")))
                .withMessageContaining("language tag");
    }

    private static void assertOneText(Object key, Object equalKey) {
        assertThat(key).isEqualTo(equalKey);
        assertThat(ANY.encode(key)).isEqualTo(ANY.encode(equalKey));
    }
}
