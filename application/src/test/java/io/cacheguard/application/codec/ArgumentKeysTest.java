package io.cacheguard.application.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.application.codec.Samples.Entity;
import io.cacheguard.application.codec.Samples.Person;
import io.cacheguard.application.codec.Samples.Size;
import io.cacheguard.domain.codec.KeyCodec;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keys made of whatever a method is called with, and of what an operator types. */
@SuppressWarnings({"JavaUtilDate", "UnusedVariable"}) // Methods take dates, and the codec reads the fields.
final class ArgumentKeysTest {

    private static final KeyCodec<Object> KEYS = TextKeys.ofArguments(part -> null);

    static class Filter {
        String text;
        Object more;

        Filter(String text, Object more) {
            this.text = text;
            this.more = more;
        }
    }

    /** Compares by a text that it caches, in a field that comes before the one that it is made from. */
    static class Lazy {
        private String cached;
        private int hash;
        private final long id;

        Lazy(long id) {
            this.id = id;
        }

        private String text() {
            cached = cached != null ? cached : "#" + id;
            return cached;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lazy lazy && text().equals(lazy.text());
        }

        @Override
        public int hashCode() {
            hash = hash != 0 ? hash : text().hashCode();
            return hash;
        }
    }

    static final class Lazier extends Lazy {
        private final String note = "ignored".strip();

        Lazier(long id) {
            super(id);
        }
    }

    record Price(String currency, BigDecimal amount) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Price price
                    && currency.equalsIgnoreCase(price.currency)
                    && amount.compareTo(price.amount) == 0;
        }

        @Override
        public int hashCode() {
            return amount.intValue();
        }
    }

    static final class Prehashed {
        private final Object part;
        private final int hash;

        Prehashed(Object part) {
            this.part = part;
            this.hash = part.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Prehashed that && hash == that.hash && part.equals(that.part);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    @Test
    void classesReadAsTheNamesAndValuesOfTheirFields() {
        assertThat(KEYS.encode(new Entity(7, "ignored"))).isEqualTo(Entity.class.getName() + ":(id=7)");
        assertThat(KEYS.encode(new Person("Ann", 41))).isEqualTo(Person.class.getName() + ":(name=\"Ann\",age=41)");
        assertThat(KEYS.encode(new Filter("a", new int[] {1, 2})))
                .isEqualTo(Filter.class.getName() + ":(more=int[1,2],text=\"a\")");
    }

    @Test
    void equalKeysHaveOneTextWhateverEqualsPassesOver() {
        Entity cyclic = new Entity(7, "b");
        cyclic.parent = cyclic;
        Lazy hashed = new Lazy(1);
        assertThat(Set.of(hashed, "a", "b")).hasSize(3);

        assertOneText(new Entity(7, "a"), cyclic);
        assertOneText(new Lazy(1), hashed);
        assertOneText(new Lazy(1), new Lazier(1));
        assertOneText(new Price("EUR", new BigDecimal("1.50")), new Price("eur", new BigDecimal("1.5")));
        assertOneText(new Date(5), new java.sql.Date(5));
        assertOneText(URI.create("HTTP://Me@Shop.example/a%2f"), URI.create("http://Me@shop.example/a%2F"));
        assertOneText(new String[] {"a"}, new Object[] {"a"});
    }

    @Test
    void unequalKeysHaveDifferentTexts() throws Exception {
        Stream<Object> keys = Stream.of(
                new Entity(0, "a"),
                new Entity(1, "a"),
                new Lazy(0),
                new Lazy(1),
                new Lazy(2),
                new Prehashed("Aa"),
                new Prehashed("BB"),
                new Price("EUR", BigDecimal.ONE),
                new Price("USD", BigDecimal.ONE),
                new Price("EUR", BigDecimal.TEN),
                new Filter("a", null),
                new Filter("A", null),
                new Filter(null, "a"),
                new Filter(null, null),
                new Filter(null, 0),
                new Date(1),
                new Timestamp(1),
                Timestamp.from(Instant.ofEpochSecond(0, 1_000_001)),
                new int[] {1},
                new long[] {1},
                new byte[] {1},
                new byte[] {0, 1},
                new Integer[] {1},
                List.of(1),
                String.class,
                "java.lang.String",
                String.class.getMethod("indexOf", int.class),
                String.class.getMethod("indexOf", String.class),
                URI.create("http://a@b/c"),
                URI.create("http://A@b/c"),
                URI.create("http://a@b/C"));

        assertThat(keys.map(KEYS::encode)).doesNotHaveDuplicates();
    }

    @Test
    void whatHasNoTextThatNodesAgreeOnIsRefusedByItsClassAlone() {
        Filter cyclic = new Filter("s3cret", null);
        cyclic.more = cyclic;
        Filter doubling = new Filter("s3cret", null);
        for (int level = 0; level < 15; level++) {
            doubling = new Filter("s3cret", List.of(doubling, doubling, doubling));
        }
        Runnable lambda = () -> {};

        assertThat(List.of(
                        cyclic,
                        doubling,
                        lambda,
                        new Object(),
                        new ByteArrayInputStream(new byte[0]),
                        Thread.currentThread(),
                        new Prehashed(Size.SMALL)))
                .allSatisfy(key -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> KEYS.encode(key))
                        .withMessageContaining(key.getClass().getTypeName())
                        .withMessageNotContaining("s3cret"));
    }

    @Test
    void anOperatorsTextIsEachKeyThatItFits() {
        UUID id = new UUID(-1, 2);

        assertThat(KEYS.parse(" 42")).containsExactly(42L, 42, " 42", "42");
        assertThat(KEYS.parse("5000000000")).containsExactly(5_000_000_000L, "5000000000");
        assertThat(KEYS.parse("1-2-3-4-5")).containsExactly("1-2-3-4-5");
        assertThat(TextKeys.of(UUID.class).parse(id.toString().toUpperCase(Locale.ROOT) + ' '))
                .containsExactly(id);
        assertThat(TextKeys.of(Size.class).parse(" large ")).containsExactly(Size.LARGE);
        assertThat(TextKeys.of(Boolean.class).parse("FALSE")).containsExactly(false);
        assertThat(TextKeys.of(LocalDateTime.class).parse(" 2024-01-02 03:04"))
                .containsExactly(LocalDateTime.of(2024, 1, 2, 3, 4));
        assertThat(List.of("30s", "pt30s"))
                .allSatisfy(text ->
                        assertThat(TextKeys.of(Duration.class).parse(text)).containsExactly(Duration.ofSeconds(30)));
        assertThat(List.<Class<?>>of(Long.class, Boolean.class, Size.class, LocalDate.class, Person.class))
                .allSatisfy(type -> assertThat(TextKeys.of(type).parse("maybe")).isEmpty());
    }

    private static void assertOneText(Object key, Object equalKey) {
        assertThat(KEYS.encode(key)).isEqualTo(KEYS.encode(equalKey));
        assertThat(key).isEqualTo(equalKey);
    }
}
