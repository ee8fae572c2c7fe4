package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Node;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;

/** One contender's nodes in front of one origin, whose loads it counts. */
final class Fleet implements AutoCloseable {

    final Contender contender;

    private final List<Node> nodes = new ArrayList<>();
    private final AtomicLong loads = new AtomicLong();

    Fleet(Contender contender, int size, int redisPort, LongFunction<Shop> origin) {
        this.contender = contender;
        Setup setup = new Setup(redisPort, contender.name(), id -> {
            loads.incrementAndGet();
            return origin.apply(id);
        });
        for (int i = 0; i < size; i++) {
            nodes.add(contender.start(setup));
        }
    }

    /** Returns the caller's node. Callers are spread evenly over the nodes. */
    Node node(int caller) {
        return nodes.get(caller % nodes.size());
    }

    /** Reads the shop's id on the caller's node, and checks the answer. */
    void read(int caller, Shop expected) throws InterruptedException {
        if (!expected.equals(node(caller).get(expected.id()))) {
            throw new IllegalStateException(contender.title() + " gave a wrong answer for shop " + expected.id());
        }
    }

    /** Reads each shop once, and returns the {@linkplain #takeLoads loads}. */
    long readAll(List<Shop> shops, int threads) throws Exception {
        try (Crowd readers = new Crowd(threads)) {
            readers.run(reader -> {
                for (int i = reader; i < shops.size(); i += threads) {
                    read(reader, shops.get(i));
                }
                return reader;
            });
        }
        return takeLoads();
    }

    /** Returns the number of loads since the last call. */
    long takeLoads() {
        return loads.getAndSet(0);
    }

    @Override
    public void close() {
        nodes.forEach(Node::close);
    }
}
