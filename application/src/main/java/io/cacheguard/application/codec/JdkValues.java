package io.cacheguard.application.codec;

import com.google.common.primitives.Primitives;
import java.math.RoundingMode;
import java.net.URI;
import java.nio.charset.Charset;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** The classes of the JDK that stored bytes may name: those that are data, and do nothing when they are made. */
final class JdkValues {

    /** Values of these types have classes that the JDK keeps to itself. */
    private static final List<Class<?>> FAMILIES =
            List.of(ZoneId.class, Charset.class, TimeZone.class, Map.Entry.class);

    /** What to expect where an interface is declared: the first of these that fits. */
    private static final List<Class<?>> USUAL = List.of(
            String.class,
            ArrayList.class,
            LinkedHashSet.class,
            LinkedHashMap.class,
            TreeSet.class,
            TreeMap.class,
            ArrayDeque.class,
            ConcurrentHashMap.class);

    private static final List<Class<?>> OTHERS = List.of(
            Object.class,
            Optional.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            URI.class,
            Month.class,
            DayOfWeek.class,
            ChronoUnit.class,
            TimeUnit.class,
            RoundingMode.class,
            AtomicBoolean.class,
            AtomicInteger.class,
            AtomicLong.class,
            LinkedList.class,
            Vector.class,
            CopyOnWriteArrayList.class,
            Properties.class);

    /** A class's position here is its tag, so the list is part of every schema. */
    static final List<Class<?>> NAMED = Stream.of(
                    SimpleKeys.publicTypes(),
                    Primitives.allPrimitiveTypes().stream(),
                    ScalarForm.ALL.stream().<Class<?>>map(ScalarForm::type).filter(type -> !type.isArray()),
                    FAMILIES.stream(),
                    USUAL.stream(),
                    OTHERS.stream())
            .flatMap(Function.identity())
            .distinct()
            .sorted(Comparator.comparing(Class::getName))
            .toList();

    private JdkValues() {}

    static boolean isNamed(Class<?> type) {
        return NAMED.contains(type);
    }

    /** Returns the class that needs no tag where the type is declared. */
    static Class<?> expectedFor(Class<?> declared) {
        return USUAL.stream().filter(declared::isAssignableFrom).findFirst().orElse(declared);
    }

    /** Returns the public type that a class of the JDK is stored as; any other class is stored as itself. */
    static Class<?> kindOf(Class<?> actual) {
        if (isNamed(actual) || !Fields.ofJdk(actual)) {
            return actual;
        }
        return FAMILIES.stream()
                .filter(family -> family.isAssignableFrom(actual))
                .findFirst()
                .orElse(actual);
    }
}
