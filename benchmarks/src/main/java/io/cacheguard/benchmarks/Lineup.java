package io.cacheguard.benchmarks;

import com.google.common.collect.ImmutableMap;
import io.cacheguard.benchmarks.contender.Contender;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What runs for each contender. They take turns, so that whatever else slows the machine slows all alike.
 *
 * @param <T> a contender's nodes, or its process
 */
final class Lineup<T> implements AutoCloseable {

    /** One round of one contender. */
    interface Turn<T, R> {
        R take(T entrant) throws Exception;
    }

    private final Map<Contender, T> entrants = new EnumMap<>(Contender.class);
    private final Consumer<T> stop;
    private final Random order = new Random(0);

    Lineup(List<Contender> contenders, Function<Contender, T> start, Consumer<T> stop) {
        this.stop = stop;
        try {
            contenders.forEach(contender -> entrants.put(contender, start.apply(contender)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    int size() {
        return entrants.size();
    }

    /** Returns each contender's results. Each round has a new order, so that none always follows the same other. */
    <R> Map<Contender, List<R>> rounds(String what, int rounds, Turn<T, R> turn) throws Exception {
        System.err.println(what + " ...");
        Map<Contender, List<R>> results = new EnumMap<>(Contender.class);
        List<Map.Entry<Contender, T>> queue =
                new ArrayList<>(ImmutableMap.copyOf(entrants).entrySet());
        for (int round = 0; round < rounds; round++) {
            Collections.shuffle(queue, order);
            for (Map.Entry<Contender, T> entrant : queue) {
                results.computeIfAbsent(entrant.getKey(), _ -> new ArrayList<>())
                        .add(turn.take(entrant.getValue()));
            }
        }
        return results;
    }

    @Override
    public void close() {
        entrants.values().forEach(stop);
    }
}
