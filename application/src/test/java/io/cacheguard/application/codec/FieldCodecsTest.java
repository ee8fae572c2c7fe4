package io.cacheguard.application.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.base.Throwables;
import com.google.common.primitives.Bytes;
import io.cacheguard.application.codec.Samples.Arrayed;
import io.cacheguard.application.codec.Samples.Bean;
import io.cacheguard.application.codec.Samples.Box;
import io.cacheguard.application.codec.Samples.Card;
import io.cacheguard.application.codec.Samples.Circle;
import io.cacheguard.application.codec.Samples.Defensive;
import io.cacheguard.application.codec.Samples.Derived;
import io.cacheguard.application.codec.Samples.Dot;
import io.cacheguard.application.codec.Samples.Email;
import io.cacheguard.application.codec.Samples.Entity;
import io.cacheguard.application.codec.Samples.Failed;
import io.cacheguard.application.codec.Samples.Failure;
import io.cacheguard.application.codec.Samples.ForAnApi;
import io.cacheguard.application.codec.Samples.Group;
import io.cacheguard.application.codec.Samples.Login;
import io.cacheguard.application.codec.Samples.Masked;
import io.cacheguard.application.codec.Samples.Money;
import io.cacheguard.application.codec.Samples.Nothing;
import io.cacheguard.application.codec.Samples.OddNames;
import io.cacheguard.application.codec.Samples.Ok;
import io.cacheguard.application.codec.Samples.Optionals;
import io.cacheguard.application.codec.Samples.Payment;
import io.cacheguard.application.codec.Samples.Person;
import io.cacheguard.application.codec.Samples.Picky;
import io.cacheguard.application.codec.Samples.Result;
import io.cacheguard.application.codec.Samples.Salted;
import io.cacheguard.application.codec.Samples.Shadowing;
import io.cacheguard.application.codec.Samples.Shape;
import io.cacheguard.application.codec.Samples.Size;
import io.cacheguard.application.codec.Samples.Sku;
import io.cacheguard.application.codec.Samples.Square;
import io.cacheguard.application.codec.Samples.SubBean;
import io.cacheguard.application.codec.Samples.Tree;
import io.cacheguard.application.codec.Samples.Unmakeable;
import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.codec.ValueCodec;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "IdentityHashMapUsage"}) // Applications do cache these.
final class FieldCodecsTest {

    private static final String SECRET = "s3cret";
    private static final Person ANN = new Person("Ann", 41);
    private static final Instant INSTANT = Instant.parse("2024-10-27T01:30:00.123456789Z");
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final AtomicBoolean TRIPPED = new AtomicBoolean();

    @TestFactory
    Stream<DynamicTest> jdkValuesComeBackEqual() {
        return Stream.of(
                        "",
                        "null",
                        " padded ",
                        "\0\"\\\n\u2028",
                        "😀",
                        "\ud800",
                        "a\udc00b",
                        "\ud800\ud800\udc00",
                        "\ud800a",
                        'x',
                        '\ud800',
                        true,
                        Byte.MIN_VALUE,
                        Short.MIN_VALUE,
                        Integer.MIN_VALUE,
                        Long.MAX_VALUE,
                        0.1f,
                        Float.NaN,
                        -0.0f,
                        -0.0,
                        Double.NaN,
                        Double.NEGATIVE_INFINITY,
                        Double.MIN_VALUE,
                        2 * Math.PI,
                        new BigDecimal("1.10"),
                        new BigDecimal("1E+3"),
                        new BigDecimal("0.000"),
                        BigInteger.TEN.pow(80),
                        new UUID(-1, 7),
                        new Date(-1),
                        new Date(1_700_000_000_123L),
                        new Timestamp(1_700_000_000_123L),
                        Locale.CANADA_FRENCH,
                        Locale.ROOT,
                        Locale.forLanguageTag("zh-Hant-TW"),
                        Currency.getInstance("JPY"),
                        URI.create("urn:shop:1"))
                .map(value -> equal(value.getClass(), value));
    }

    @TestFactory
    Stream<DynamicTest> allOfJavaTimeComesBackEqual() {
        return Stream.concat(
                Stream.of(
                                INSTANT,
                                Instant.MIN,
                                Instant.MAX,
                                Instant.ofEpochSecond(-1, 1),
                                LocalDate.MIN,
                                LocalDate.MAX,
                                LocalTime.MAX,
                                LocalTime.NOON,
                                LocalDateTime.MIN,
                                LocalDateTime.MAX,
                                INSTANT.atZone(BERLIN),
                                INSTANT.minusSeconds(3600).atZone(BERLIN),
                                INSTANT.atZone(ZoneId.of("UTC")),
                                INSTANT.atZone(ZoneOffset.UTC),
                                INSTANT.atZone(ZoneId.of("GMT+2")),
                                INSTANT.atOffset(ZoneOffset.ofHoursMinutesSeconds(5, 30, 15)),
                                OffsetDateTime.MIN,
                                OffsetTime.MAX,
                                Year.of(-5),
                                YearMonth.of(12_345, 1),
                                YearMonth.of(-1, 12),
                                MonthDay.of(2, 29),
                                Month.JANUARY,
                                DayOfWeek.SUNDAY,
                                Duration.ofNanos(-1),
                                Duration.ofSeconds(Long.MAX_VALUE),
                                Period.of(0, 14, -3),
                                ZoneOffset.MIN)
                        .map(value -> equal(value.getClass(), value)),
                Stream.of(equal(ZoneId.class, BERLIN), equal(ZoneId.class, ZoneOffset.UTC)));
    }

    @TestFactory
    Stream<DynamicTest> recordsAndEnumsComeBackEqual() {
        return Stream.concat(
                Stream.of(
                                ANN,
                                new Person(null, 0),
                                new Nothing(),
                                new Derived(2, 3),
                                new Defensive(List.of("a")),
                                new OddNames("u", 1, true, "g"),
                                new Masked("4111"),
                                new Sku("a-1"),
                                new Tree("root", List.of(new Tree("leaf", List.of()))),
                                new Optionals(
                                        Optional.of(""),
                                        Optional.of(ANN),
                                        OptionalInt.of(0),
                                        OptionalDouble.of(Double.NaN)),
                                new Optionals(
                                        Optional.empty(),
                                        Optional.empty(),
                                        OptionalInt.empty(),
                                        OptionalDouble.empty()),
                                new ForAnApi(LocalDateTime.ofInstant(INSTANT, BERLIN), List.of(), ""))
                        .map(value -> equal(value.getClass(), value)),
                Stream.of(equal(Size.class, Size.SMALL), equal(Size.class, Size.LARGE)));
    }

    @TestFactory
    Stream<DynamicTest> classesComeBackWithEveryField() {
        Entity child = new Entity(2, "child");
        child.parent = new Entity(1, "parent");
        Bean shadowing = new Shadowing();
        shadowing.setName("outer");
        return Stream.of(
                        Bean.of(" unstripped ", List.of("a")),
                        Bean.of(null, null),
                        new SubBean(),
                        child,
                        new Money(5),
                        new Email("a@b"),
                        new Unmakeable(1, 2),
                        shadowing,
                        new Login("ann", "hash"),
                        new Arrayed(
                                new byte[] {-1},
                                new int[][] {{1}, {}, null},
                                new char[] {'a'},
                                new double[] {Double.NaN},
                                new Person[] {ANN, null}),
                        new byte[0],
                        new long[] {Long.MIN_VALUE},
                        new String[] {"", null})
                .map(value -> dynamicTest(
                        value.getClass().getSimpleName(),
                        () -> assertThat(copy(value.getClass(), value))
                                .isNotSameAs(value)
                                .hasSameClassAs(value)
                                .usingRecursiveComparison()
                                .ignoringFieldsMatchingRegexes(".*lock")
                                .withEqualsForType(Double::equals, Double.class)
                                .isEqualTo(value)));
    }

    @TestFactory
    Stream<DynamicTest> genericsComeBackEqual() {
        return Stream.of(
                equal(new ValueType<Set<Person>>() {}, Set.of(ANN, new Person("Ben", 7))),
                equal(new ValueType<Set<String>>() {}, Set.of("a", "b")),
                equal(new ValueType<List<Long>>() {}, Stream.of(1L, null).toList()),
                equal(new ValueType<List<? extends Person>>() {}, List.of(ANN)),
                equal(
                        new ValueType<Map<String, List<Box<Set<Long>>>>>() {},
                        Map.of("a", List.of(new Box<>(Set.of(1L))))),
                equal(new ValueType<List<Optional<Person>>>() {}, List.of(Optional.of(ANN), Optional.empty())),
                equal(new ValueType<HashSet<Integer>>() {}, new HashSet<>(List.of(100, 17, 1))),
                equal(new ValueType<SortedSet<String>>() {}, new TreeSet<>(List.of("b", "a"))),
                equal(new ValueType<EnumSet<Size>>() {}, EnumSet.noneOf(Size.class)),
                equal(new ValueType<Set<Size>>() {}, EnumSet.allOf(Size.class)),
                equal(new ValueType<Collection<Long>>() {}, Set.of(1L, 2L)),
                equal(new ValueType<Collection<Person>>() {}, List.of(ANN)),
                equal(new ValueType<Queue<Long>>() {}, new LinkedList<>(List.of(1L))),
                equal(new ValueType<List<Map.Entry<Long, Person>>>() {}, List.of(Map.entry(1L, ANN))));
    }

    @TestFactory
    Stream<DynamicTest> mapsComeBackEqualWhateverTheirKeys() {
        return Stream.of(
                equal(new ValueType<Map<String, String>>() {}, Map.of("", "a", "😀", "b", "null", "c")),
                equal(new ValueType<Map<Long, Person>>() {}, Map.of(1L, ANN)),
                equal(new ValueType<Map<Object, String>>() {}, Map.of(1L, "a", 1, "b", "1", "c", "\ud800", "d")),
                equal(new ValueType<Map<String, String>>() {}, Collections.singletonMap(null, null)),
                equal(new ValueType<Map<Double, Long>>() {}, Map.of(Double.NaN, 1L, -0.0, 2L, 0.0, 3L)),
                equal(new ValueType<Map<BigDecimal, Long>>() {}, Map.of(new BigDecimal("1.0"), 1L, BigDecimal.ONE, 2L)),
                equal(new ValueType<Map<UUID, Long>>() {}, Map.of(new UUID(1, 2), 1L)),
                equal(new ValueType<Map<Size, Long>>() {}, Map.of(Size.SMALL, 1L, Size.LARGE, 2L)),
                equal(new ValueType<EnumMap<Size, Long>>() {}, new EnumMap<>(Map.of(Size.LARGE, 2L))),
                equal(new ValueType<Map<LocalDate, Long>>() {}, Map.of(LocalDate.EPOCH, 1L)),
                equal(new ValueType<Map<YearMonth, Long>>() {}, Map.of(YearMonth.of(2024, 1), 1L)),
                equal(new ValueType<Map<Instant, Long>>() {}, Map.of(INSTANT, 1L)),
                equal(new ValueType<Map<ZonedDateTime, Long>>() {}, Map.of(INSTANT.atZone(BERLIN), 1L)),
                equal(new ValueType<Map<Person, Long>>() {}, Map.of(ANN, 1L)),
                equal(new ValueType<Map<Shape, Long>>() {}, Map.of(new Circle(1), 1L, new Square(1), 2L)),
                equal(new ValueType<Map<List<Long>, Long>>() {}, Map.of(List.of(1L, 2L), 1L)));
    }

    @TestFactory
    Stream<DynamicTest> openTypesComeBackAsTheirOwnClass() {
        return Stream.of(
                equal(Shape.class, new Group(List.of(new Circle(1), new Square(1), Dot.INSTANCE))),
                equal(Circle.class, new Circle(1)),
                equal(new ValueType<Box<Optional<Shape>>>() {}, new Box<>(Optional.of(new Square(1)))),
                equal(new ValueType<List<Result<Person>>>() {}, List.of(new Ok<>(ANN), new Failed<>("gone"))),
                equal(JsonNode.class, JsonMapper.shared().readTree("{\"a\":[1,2.5,true,null,\"b\",{}]}")),
                equal(Payment.class, new Card("1234")),
                equal(new ValueType<List<Number>>() {}, List.of(1, 1L, 1f, 1d, (short) 1, BigDecimal.ONE)),
                equal(Object.class, 1L),
                equal(
                        new ValueType<Map<String, Object>>() {},
                        Map.of(
                                "id",
                                1L,
                                "price",
                                new BigDecimal("1.10"),
                                "at",
                                INSTANT,
                                "day",
                                LocalDate.EPOCH,
                                "more",
                                List.of(
                                        "a",
                                        'a',
                                        1,
                                        true,
                                        Set.of(2L),
                                        Map.of("uuid", new UUID(1, 2), "date", new Date(1))))));
    }

    @TestFactory
    Stream<DynamicTest> valuesOfTheJdkComeBackAsThemselvesUnderObject() {
        return Stream.of(
                        Timestamp.from(INSTANT),
                        Timestamp.from(Instant.ofEpochSecond(-1, 1)),
                        new java.sql.Date(5),
                        new java.sql.Time(5),
                        Optional.of(1L),
                        Optional.empty(),
                        OptionalLong.empty(),
                        URI.create("urn:a"),
                        BERLIN,
                        UTF_8,
                        TimeZone.getTimeZone(BERLIN),
                        TimeUnit.DAYS,
                        BitSet.valueOf(new long[] {5}),
                        new GregorianCalendar(TimeZone.getTimeZone(BERLIN), Locale.GERMANY),
                        new int[] {1},
                        new byte[] {1},
                        new long[][] {{1}},
                        new String[] {"a"},
                        new Object[] {1L, null, new Long[] {2L}},
                        new TreeMap<>(Map.of(1L, 2)),
                        new TreeSet<>(Set.of(1L)),
                        new ConcurrentHashMap<>(Map.of(1L, 2)),
                        new LinkedList<>(List.of(1L)))
                .map(value -> dynamicTest(
                        value.getClass().getTypeName(),
                        () -> assertThat(copy(Object.class, (Object) value))
                                .hasSameClassAs(value)
                                .isEqualTo(value)));
    }

    @Test
    void sortedContainersKeepAWellKnownComparator() {
        Set<String> anyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.add("a");

        assertThat(copy(new ValueType<Set<String>>() {}.type(), anyCase).contains("A"))
                .isTrue();
    }

    @Test
    void aModuleDecidesHowItsTypeIsWritten() {
        SimpleModule emails = new SimpleModule()
                .addSerializer(Email.class, new ValueSerializer<>() {
                    @Override
                    public void serialize(Email email, JsonGenerator json, SerializationContext context) {
                        json.writePOJO(Map.of("to", email.address));
                    }
                })
                .addDeserializer(Email.class, new ValueDeserializer<>() {
                    @Override
                    public Email deserialize(JsonParser json, DeserializationContext context) {
                        return new Email(context.readTree(json).get("to").asString());
                    }
                });
        ValueCodec<Box<Email>> codec = new FieldCodecs(emails).forType(new ValueType<Box<Email>>() {}.type());

        assertThat(codec.encode(new Box<>(new Email("a@b")))).asString(UTF_8).endsWith("{\"to\":\"a@b\"}");
    }

    @Test
    void setsMapsAndQueuesKeepTheirOrder() {
        List<Month> order = List.of(Month.MAY, Month.JANUARY, Month.APRIL);
        Map<Month, Integer> map = new LinkedHashMap<>();
        order.forEach(key -> map.put(key, 1));

        assertThat(copy(new ValueType<Set<Month>>() {}.type(), new LinkedHashSet<>(order)))
                .containsExactlyElementsOf(order);
        assertThat(copy(new ValueType<Map<Month, Integer>>() {}.type(), map).keySet())
                .containsExactlyElementsOf(order);
        assertThat(copy(new ValueType<Deque<Month>>() {}.type(), new ArrayDeque<>(order)))
                .containsExactlyElementsOf(order);
    }

    @TestFactory
    Stream<DynamicTest> whatWouldComeBackChangedIsRefusedWithTheReasonAndWithoutTheData() {
        Entity withPassword = new Entity(1, SECRET);
        withPassword.password = SECRET;
        Entity withDistance = new Entity(1, SECRET);
        withDistance.distance = 1.5;
        List<Object> cyclic = new ArrayList<>(List.of(SECRET));
        cyclic.add(cyclic);
        Set<String> byLength = new TreeSet<>(Comparator.comparingInt(String::length));
        byLength.add(SECRET);
        Runnable lambda = () -> {};
        // The compiler keeps the enclosing instance only for a class that uses it.
        Bean inner = new Bean() {
            @Override
            public String toString() {
                return "in " + FieldCodecsTest.this.getClass().getSimpleName();
            }
        };
        return Stream.of(
                refused(Entity.class, withPassword, "value.password"),
                refused(Entity.class, withDistance, "value.distance"),
                refused(
                        new ValueType<HashSet<Entity>>() {}.type(),
                        new HashSet<>(Set.of(withDistance)),
                        "value.distance"),
                refused(Object.class, cyclic, "refers back to itself"),
                refused(Salted.class, new Salted(SECRET), "value.text"),
                refused(
                        Object.class,
                        new Person(SECRET, 1),
                        "Person is neither a value of the JDK's nor in a trusted package"),
                refused(
                        new ValueType<Map<String, Picky>>() {}.type(),
                        Map.of(SECRET, Picky.once(SECRET)),
                        "IllegalArgumentException"),
                refused(
                        new ValueType<Box<Map<String, Runnable>>>() {}.type(),
                        new Box<>(Map.of(SECRET, lambda)),
                        "value.content: "),
                refused(Bean.class, inner, "value.this$0"),
                refused(Failure.class, new Failure(SECRET), "inherits fields from the JDK"),
                refused(
                        new ValueType<List<Long>>() {}.type(),
                        List.of(SECRET),
                        "java.lang.String stands where a java.lang.Long"),
                refused(
                        new ValueType<Map<String, String>>() {}.type(),
                        new IdentityHashMap<>(Map.of(SECRET, "")),
                        "IdentityHashMap"),
                refused(new ValueType<Set<String>>() {}.type(), byLength, "TreeSet with a comparator"),
                refused(
                        new ValueType<Queue<String>>() {}.type(),
                        new PriorityQueue<>(List.of(SECRET)),
                        "java.util.PriorityQueue"),
                refused(new ValueType<Box<Class<?>>>() {}.type(), new Box<>(String.class), "java.lang.Class"));
    }

    @Test
    void bytesThatEndEarlyOrGoOnAreNeverHalfRead() {
        byte[] bytes = codec(Tree.class).encode(new Tree(SECRET, List.of(new Tree(SECRET, null))));

        assertThat(IntStream.range(0, bytes.length + 3).filter(length -> length != bytes.length))
                .allSatisfy(length -> assertThatExceptionOfType(Refusal.class)
                        .isThrownBy(() -> codec(Tree.class).decode(Arrays.copyOf(bytes, bytes.length + 3), 0, length))
                        .satisfies(FieldCodecsTest::quotesNoData));
    }

    /** The bytes are those of a real value, with another class listed in place of its own. */
    @TestFactory
    Stream<DynamicTest> bytesCannotNameAClassOutsideTheDeclaredType() {
        Map<Type, Object> values = Map.of(
                Object.class,
                new Decoy(),
                Serializable.class,
                new Decoy[] {new Decoy()},
                new ValueType<List<Payment>>() {}.type(),
                List.of(new Decoy()),
                new ValueType<Map<Trap, Object>>() {}.type(),
                Collections.singletonMap(null, new Decoy()));
        FieldCodecs codecs = new FieldCodecs().trusting(List.of(Decoy.class.getName()), Decoy.class.getClassLoader());
        return values.entrySet().stream()
                .map(value -> dynamicTest(value.getKey().getTypeName(), () -> {
                    ValueCodec<Object> codec = codecs.forType(value.getKey());
                    byte[] real = codec.encode(value.getValue());
                    byte[] forged = Bytes.concat(
                            Subtypes.line(List.of(Tripwire.class)),
                            Arrays.copyOfRange(real, Subtypes.lineLength(real, 0, real.length), real.length));

                    assertThatExceptionOfType(Refusal.class).isThrownBy(() -> codec.decode(forged, 0, forged.length));
                    assertThat(TRIPPED).isFalse();
                }));
    }

    @Test
    void bytesCannotHaveAClassLoadedAsAValue() {
        byte[] bytes =
                codec(new ValueType<Box<String>>() {}.type()).encode(new Box<>('"' + Tripwire.class.getName() + '"'));

        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(
                        () -> codec(new ValueType<Box<Class<?>>>() {}.type()).decode(bytes, 0, bytes.length))
                .withMessageContaining("never read");
        assertThat(TRIPPED).isFalse();
    }

    @Test
    void theCopyThatAnotherCodecMadeCanBeCheckedToo() {
        RoundTrip.check(new Box<>(new HashSet<>(List.of(1, 17))), new Box<>(Set.of(17, 1)));

        assertThatRuntimeException()
                .isThrownBy(() -> RoundTrip.check(new Box<>(1L), new Box<>(1)))
                .withMessage("value.content: a java.lang.Long would come back changed, as a java.lang.Integer");
    }

    @Test
    void onlyTheGivenBytesAreRead() {
        byte[] bytes = codec(String.class).encode("\ud800");

        assertThat(codec(String.class).decode(Bytes.concat(new byte[] {7}, bytes, bytes), 1, bytes.length))
                .isEqualTo("\ud800");
    }

    @Test
    void eachTypeHasOneSchemaOfItsOwn() {
        List<Type> types = List.of(
                Long.class,
                Integer.class,
                Circle.class,
                Square.class,
                Shape.class,
                new ValueType<List<Long>>() {}.type(),
                new ValueType<List<String>>() {}.type(),
                new ValueType<Set<Long>>() {}.type());

        assertThat(types.stream().map(type -> codec(type).schema()))
                .doesNotHaveDuplicates()
                .isEqualTo(types.stream().map(type -> codec(type).schema()).toList());
    }

    interface Trap {}

    record Decoy() implements Payment {}

    record Tripwire() implements Trap {
        static {
            TRIPPED.set(true);
        }
    }

    private static <V> DynamicTest equal(ValueType<V> type, V value) {
        return equal(type.type(), value);
    }

    private static DynamicTest equal(Type type, Object value) {
        return dynamicTest(
                type.getTypeName() + ' ' + value,
                () -> assertThat(copy(type, value)).as("%s", type).isEqualTo(value));
    }

    private static DynamicTest refused(Type type, Object value, String reason) {
        return dynamicTest(
                type.getTypeName(),
                () -> assertThatExceptionOfType(Refusal.class)
                        .as("%s", type)
                        .isThrownBy(() -> FieldCodecsTest.<Object>codec(type).encode(value))
                        .withMessageContaining(reason)
                        .satisfies(FieldCodecsTest::quotesNoData));
    }

    private static void quotesNoData(Throwable refusal) {
        assertThat(Throwables.getStackTraceAsString(refusal)).doesNotContain(SECRET);
    }

    /** Decodes with a second codec, as another node would. */
    private static <V> V copy(Type type, V value) {
        byte[] bytes = FieldCodecsTest.<V>codec(type).encode(value);
        return FieldCodecsTest.<V>codec(type).decode(bytes, 0, bytes.length);
    }

    private static <V> ValueCodec<V> codec(Type type) {
        return new FieldCodecs().forType(type);
    }
}
