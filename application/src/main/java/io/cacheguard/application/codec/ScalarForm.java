package io.cacheguard.application.codec;

import com.google.common.primitives.Chars;
import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The form of one of the JDK's common values. The rarer ones are left to {@link Json}. */
@SuppressWarnings("JavaUtilDate") // Applications do cache these.
record ScalarForm<T>(Class<T> type, BiConsumer<Writing, T> writer, Function<Reading, T> reader) implements Form {

    static final List<ScalarForm<?>> ALL = List.of(
            new ScalarForm<>(String.class, Writing::text, Reading::text),
            new ScalarForm<>(Long.class, Writing::number, Reading::number),
            new ScalarForm<>(Integer.class, (out, n) -> out.number(n), Reading::integer),
            new ScalarForm<>(Short.class, (out, n) -> out.number(n), in -> Shorts.checkedCast(in.number())),
            new ScalarForm<>(Byte.class, (out, n) -> out.number(n), in -> SignedBytes.checkedCast(in.number())),
            new ScalarForm<>(Character.class, (out, unit) -> out.number(unit), in -> Chars.checkedCast(in.number())),
            new ScalarForm<>(Boolean.class, (out, truth) -> out.number(truth ? 1 : 0), in -> in.number() != 0),
            new ScalarForm<>(
                    Double.class,
                    (out, n) -> out.bits(Double.doubleToLongBits(n)),
                    in -> Double.longBitsToDouble(in.bits())),
            new ScalarForm<>(
                    Float.class,
                    (out, n) -> out.number(Float.floatToIntBits(n)),
                    in -> Float.intBitsToFloat(in.integer())),
            new ScalarForm<>(byte[].class, Writing::block, Reading::block),
            new ScalarForm<>(
                    BigInteger.class, (out, n) -> out.block(n.toByteArray()), in -> new BigInteger(in.block())),
            new ScalarForm<>(BigDecimal.class, ScalarForm::decimal, ScalarForm::decimal),
            new ScalarForm<>(UUID.class, ScalarForm::uuid, in -> new UUID(in.bits(), in.bits())),
            new ScalarForm<>(Instant.class, ScalarForm::instant, ScalarForm::instant),
            new ScalarForm<>(Duration.class, ScalarForm::duration, in -> Duration.ofSeconds(in.number(), in.number())),
            new ScalarForm<>(
                    LocalDate.class,
                    (out, day) -> out.number(day.toEpochDay()),
                    in -> LocalDate.ofEpochDay(in.number())),
            new ScalarForm<>(
                    LocalTime.class,
                    (out, time) -> out.number(time.toNanoOfDay()),
                    in -> LocalTime.ofNanoOfDay(in.number())),
            new ScalarForm<>(LocalDateTime.class, ScalarForm::local, ScalarForm::local),
            new ScalarForm<>(OffsetDateTime.class, ScalarForm::offset, ScalarForm::offset),
            new ScalarForm<>(
                    ZonedDateTime.class, ScalarForm::zoned, in -> offset(in).atZoneSameInstant(ZoneId.of(in.text()))),
            new ScalarForm<>(
                    BitSet.class, (out, bits) -> out.block(bits.toByteArray()), in -> BitSet.valueOf(in.block())),
            new ScalarForm<>(GregorianCalendar.class, ScalarForm::calendar, ScalarForm::calendar),
            new ScalarForm<>(Date.class, ScalarForm::date, in -> new Date(in.number())),
            new ScalarForm<>(java.sql.Date.class, ScalarForm::date, in -> new java.sql.Date(in.number())),
            new ScalarForm<>(Time.class, ScalarForm::date, in -> new Time(in.number())),
            new ScalarForm<>(
                    Timestamp.class, (out, at) -> instant(out, at.toInstant()), in -> Timestamp.from(instant(in))));

    static Optional<Form> of(Class<?> type) {
        if (type.isEnum()) {
            return Optional.of(ofEnum(type));
        }
        return ALL.stream().filter(form -> form.type == type).findFirst().map(Form.class::cast);
    }

    /** An enum's constants and their order are part of its shape, so a position means the same to every reader. */
    @SuppressWarnings("EnumOrdinal")
    private static <T> Form ofEnum(Class<T> type) {
        T[] constants = type.getEnumConstants();
        return new ScalarForm<>(
                type, (out, constant) -> out.number(((Enum<?>) constant).ordinal()), in -> constants[in.integer()]);
    }

    @Override
    public void write(Object value, Writing out) {
        writer.accept(out, type.cast(value));
    }

    @Override
    public Object read(Reading in) {
        return reader.apply(in);
    }

    private static void decimal(Writing out, BigDecimal number) {
        out.block(number.unscaledValue().toByteArray());
        out.number(number.scale());
    }

    /** A decimal that is made from a long takes a third of the memory. */
    private static BigDecimal decimal(Reading in) {
        BigInteger digits = new BigInteger(in.block());
        int scale = in.integer();
        return digits.bitLength() < Long.SIZE
                ? BigDecimal.valueOf(digits.longValue(), scale)
                : new BigDecimal(digits, scale);
    }

    private static void uuid(Writing out, UUID id) {
        out.bits(id.getMostSignificantBits());
        out.bits(id.getLeastSignificantBits());
    }

    private static void instant(Writing out, Instant at) {
        out.number(at.getEpochSecond());
        out.number(at.getNano());
    }

    private static Instant instant(Reading in) {
        return Instant.ofEpochSecond(in.number(), in.number());
    }

    @SuppressWarnings("JavaDurationGetSecondsToToSeconds") // The nanoseconds follow.
    private static void duration(Writing out, Duration length) {
        out.number(length.getSeconds());
        out.number(length.getNano());
    }

    private static void local(Writing out, LocalDateTime at) {
        instant(out, at.toInstant(ZoneOffset.UTC));
    }

    private static LocalDateTime local(Reading in) {
        return LocalDateTime.ofEpochSecond(in.number(), in.integer(), ZoneOffset.UTC);
    }

    private static void offset(Writing out, OffsetDateTime at) {
        local(out, at.toLocalDateTime());
        out.number(at.getOffset().getTotalSeconds());
    }

    private static OffsetDateTime offset(Reading in) {
        return local(in).atOffset(ZoneOffset.ofTotalSeconds(in.integer()));
    }

    private static void zoned(Writing out, ZonedDateTime at) {
        offset(out, at.toOffsetDateTime());
        out.text(at.getZone().getId());
    }

    private static void calendar(Writing out, GregorianCalendar calendar) {
        out.text(calendar.getTimeZone().getID());
        out.number(calendar.getTimeInMillis());
        out.number(calendar.getFirstDayOfWeek());
        out.number(calendar.getMinimalDaysInFirstWeek());
    }

    private static GregorianCalendar calendar(Reading in) {
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(in.text()));
        calendar.setTimeInMillis(in.number());
        calendar.setFirstDayOfWeek(in.integer());
        calendar.setMinimalDaysInFirstWeek(in.integer());
        return calendar;
    }

    private static void date(Writing out, Date at) {
        out.number(at.getTime());
    }
}
