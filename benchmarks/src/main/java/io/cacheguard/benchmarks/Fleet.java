package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Node;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;

/** One contender's nodes in front of one origin, whose loads it counts. */
final class Fleet implements AutoCloseable {

    final Contender contender;

    private final List<Node> nodes = new ArrayList<>();
    private final AtomicLong loads = new AtomicLong();

    Fleet(Contender contender, int size, RedisServer redis, LongFunction<Shop> origin) {
        this.contender = contender;
        Setup setup = new Setup(redis.port(), contender.name(), id -> {
            loads.incrementAndGet();
            return origin.apply(id);
        });
        for (int i = 0; i < size; i++) {
            nodes.add(contender.start(setup));
        }
    }

    /** Reads the shop's id on the caller's node, and checks the answer. Callers are spread evenly over the nodes. */
    void read(int caller, Shop expected) throws InterruptedException {
        if (!expected.equals(nodes.get(caller % nodes.size()).get(expected.id()))) {
            throw new IllegalStateException(contender.title() + " gave a wrong answer for shop " + expected.id());
        }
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
