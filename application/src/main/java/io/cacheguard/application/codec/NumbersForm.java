package io.cacheguard.application.codec;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import tools.jackson.core.JsonToken;

/** A JDK value as a few whole numbers, where Jackson's text is slow to parse or loses something. */
@SuppressWarnings({"JavaUtilDate", "JavaLocalDateTimeGetNano"
}) // Applications cache dates; nanos go with epoch seconds.
record NumbersForm<T>(Class<T> type, Function<T, long[]> toNumbers, Function<long[], T> fromNumbers) implements Form {

    private static final int MAX_NUMBERS = 3;

    static final List<NumbersForm<?>> ALL = List.of(
            new NumbersForm<>(Instant.class, at -> numbers(at.getEpochSecond(), at.getNano()), NumbersForm::instant),
            new NumbersForm<>(LocalDate.class, day -> numbers(day.toEpochDay()), n -> LocalDate.ofEpochDay(n[0])),
            new NumbersForm<>(LocalTime.class, time -> numbers(time.toNanoOfDay()), n -> LocalTime.ofNanoOfDay(n[0])),
            new NumbersForm<>(
                    LocalDateTime.class,
                    at -> numbers(at.toEpochSecond(ZoneOffset.UTC), at.getNano()),
                    NumbersForm::local),
            new NumbersForm<>(
                    OffsetDateTime.class,
                    at -> numbers(
                            at.toLocalDateTime().toEpochSecond(ZoneOffset.UTC),
                            at.getNano(),
                            at.getOffset().getTotalSeconds()),
                    n -> local(n).atOffset(ZoneOffset.ofTotalSeconds((int) n[2]))),
            new NumbersForm<>(Date.class, at -> numbers(at.getTime()), n -> new Date(n[0])),
            new NumbersForm<>(java.sql.Date.class, at -> numbers(at.getTime()), n -> new java.sql.Date(n[0])),
            new NumbersForm<>(Time.class, at -> numbers(at.getTime()), n -> new Time(n[0])),
            new NumbersForm<>(
                    Timestamp.class,
                    at -> numbers(at.toInstant().getEpochSecond(), at.getNanos()),
                    n -> Timestamp.from(instant(n))),
            new NumbersForm<>(
                    OptionalInt.class,
                    number -> number.stream().asLongStream().toArray(),
                    n -> Arrays.stream(n).mapToInt(Math::toIntExact).findFirst()),
            new NumbersForm<>(
                    OptionalLong.class,
                    number -> number.stream().toArray(),
                    n -> Arrays.stream(n).findFirst()),
            new NumbersForm<>(
                    OptionalDouble.class,
                    number ->
                            number.stream().mapToLong(Double::doubleToLongBits).toArray(),
                    n -> Arrays.stream(n).mapToDouble(Double::longBitsToDouble).findFirst()));

    static Optional<Form> of(Class<?> type) {
        return ALL.stream().filter(form -> form.type == type).findFirst().map(Form.class::cast);
    }

    @Override
    public void write(Object value, Writing out) {
        long[] numbers = toNumbers.apply(type.cast(value));
        out.json.writeArray(numbers, 0, numbers.length);
    }

    @Override
    public Object read(Reading in) {
        in.expect(JsonToken.START_ARRAY);
        long[] numbers = new long[MAX_NUMBERS];
        int count = 0;
        while (in.nextElement()) {
            numbers[count++] = in.json.getLongValue();
        }
        return fromNumbers.apply(Arrays.copyOf(numbers, count));
    }

    private static long[] numbers(long... numbers) {
        return numbers;
    }

    private static Instant instant(long[] numbers) {
        return Instant.ofEpochSecond(numbers[0], numbers[1]);
    }

    private static LocalDateTime local(long[] numbers) {
        return LocalDateTime.ofEpochSecond(numbers[0], (int) numbers[1], ZoneOffset.UTC);
    }
}
