package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;

/** A fleet for each contender. They take turns, so that whatever else slows the machine slows all alike. */
final class Lineup implements AutoCloseable {

    /** One round of one contender. */
    interface Turn<R> {
        R take(Fleet fleet) throws Exception;
    }

    private final List<Fleet> fleets;
    private final Random order = new Random(0);

    Lineup(List<Contender> contenders, int nodes, RedisServer redis, LongFunction<Shop> origin) {
        fleets = contenders.stream()
                .map(contender -> new Fleet(contender, nodes, redis.port(), origin))
                .toList();
    }

    /** Returns each contender's results. Each round has a new order, so that none always follows the same other. */
    <R> Map<Contender, List<R>> rounds(String what, int rounds, Turn<R> turn) throws Exception {
        System.err.println(what + " ...");
        Map<Contender, List<R>> results = new EnumMap<>(Contender.class);
        List<Fleet> queue = new ArrayList<>(fleets);
        for (int round = 0; round < rounds; round++) {
            Collections.shuffle(queue, order);
            for (Fleet fleet : queue) {
                results.computeIfAbsent(fleet.contender, unused -> new ArrayList<>())
                        .add(turn.take(fleet));
            }
        }
        return results;
    }

    @Override
    public void close() {
        fleets.forEach(Fleet::close);
    }
}
