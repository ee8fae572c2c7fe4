package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Date;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.jsontype.NamedType;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.jsontype.TypeIdResolver;
import tools.jackson.databind.jsontype.impl.DefaultTypeResolverBuilder;
import tools.jackson.databind.jsontype.impl.TypeIdResolverBase;

/**
 * Writes the class beside each value whose declared type leaves it open: a sealed type, {@code Object}, {@code Number}
 * and the like. A stored name is looked up among the JDK's value types and the shape's classes, and never loaded.
 */
@SuppressWarnings("serial") // Jackson's extension points are Serializable; these never are serialized.
final class OpenTypes extends DefaultTypeResolverBuilder {

    private static final Set<Class<?>> OPEN = Set.of(
            Object.class, Number.class, Comparable.class, Temporal.class, Collection.class, Queue.class, Deque.class);

    private static final Map<String, Class<?>> JDK_VALUES = Stream.concat(
                    TextKeys.SIMPLE.stream(),
                    Stream.<Class<?>>of(
                            Date.class,
                            byte[].class,
                            Instant.class,
                            Duration.class,
                            Period.class,
                            LocalDate.class,
                            LocalTime.class,
                            LocalDateTime.class,
                            OffsetTime.class,
                            OffsetDateTime.class,
                            ZonedDateTime.class,
                            Year.class,
                            YearMonth.class,
                            MonthDay.class,
                            Month.class,
                            DayOfWeek.class,
                            ZoneOffset.class,
                            ArrayDeque.class,
                            LinkedList.class,
                            List.class,
                            Set.class,
                            Map.class,
                            Collection.class))
            .collect(Collectors.toUnmodifiableMap(Class::getSimpleName, type -> type));

    private static final List<Class<?>> CONTAINERS = List.of(List.class, Set.class, Map.class, Collection.class);

    private final TypeShape shape;

    OpenTypes(TypeShape shape, PolymorphicTypeValidator subtypes) {
        super(subtypes, DefaultTyping.NON_FINAL, JsonTypeInfo.As.WRAPPER_ARRAY);
        this.shape = shape;
    }

    @Override
    public boolean useForType(JavaType type) {
        Class<?> declared = type.getRawClass();
        return Fields.ofJdk(declared) ? OPEN.contains(declared) : declared.isSealed() && !declared.isEnum();
    }

    /** Jackson offers one for every abstract type that has a mapping. A value without its class is never guessed at. */
    @Override
    public OpenTypes withDefaultImpl(Class<?> fallback) {
        return this;
    }

    @Override
    protected TypeIdResolver idResolver(
            DatabindContext context,
            JavaType declared,
            PolymorphicTypeValidator validator,
            Collection<NamedType> subtypes,
            boolean forWriting,
            boolean forReading) {
        return new Names(declared, shape);
    }

    private static final class Names extends TypeIdResolverBase {

        private final TypeShape shape;

        Names(JavaType declared, TypeShape shape) {
            super(declared);
            this.shape = shape;
        }

        @Override
        public String idFromValue(DatabindContext context, Object value) {
            return idFromValueAndType(context, value, value.getClass());
        }

        @Override
        public String idFromValueAndType(DatabindContext context, Object value, Class<?> type) {
            Class<?> actual = _resolveToParentAsNecessary(type);
            if (shape.find(actual.getName()).isPresent()) {
                return actual.getName();
            }
            return JDK_VALUES.containsValue(actual)
                    ? actual.getSimpleName()
                    : CONTAINERS.stream()
                            .filter(kind -> kind.isAssignableFrom(actual))
                            .findFirst()
                            .orElseThrow(() -> Refusal.outsideShape(actual))
                            .getSimpleName();
        }

        @Override
        public JavaType typeFromId(DatabindContext context, String name) {
            Class<?> type = shape.find(name)
                    .or(() -> Optional.ofNullable(JDK_VALUES.get(name)))
                    .filter(_baseType::isTypeOrSuperTypeOf)
                    .orElseThrow(() -> new Refusal("the class is no known " + _baseType.toCanonical()));
            return context.constructSpecializedType(_baseType, type);
        }

        @Override
        public JsonTypeInfo.Id getMechanism() {
            return JsonTypeInfo.Id.CUSTOM;
        }
    }
}
