package io.cacheguard.spring.operations;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** A counter for each constant of an enum, to which many threads can add without contending or allocating. */
final class Counters<E extends Enum<E>> {
    private final Map<E, LongAdder> counters;

    Counters(Class<E> type) {
        counters = new EnumMap<>(type);
        EnumSet.allOf(type).forEach(constant -> counters.put(constant, new LongAdder()));
    }

    void increment(E counter) {
        add(counter, 1);
    }

    void add(E counter, long amount) {
        requireNonNull(counters.get(counter)).add(amount);
    }

    long get(E counter) {
        return requireNonNull(counters.get(counter)).sum();
    }
}
