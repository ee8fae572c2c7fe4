package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Node;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** One contender's nodes in front of one origin, whose calls it counts. */
final class Fleet implements AutoCloseable {

    private static final int MAX_PASSES = 10;
    private static final int READERS = 16;

    final Contender contender;
    final Setup setup;
    private final List<Node> nodes = new ArrayList<>();

    Fleet(Contender contender, int size, Scene scene) {
        this.contender = contender;
        setup = new Setup(scene, contender.name(), new LongAdder());
        for (int i = 0; i < size; i++) {
            nodes.add(contender.start(setup));
        }
    }

    /** Returns the caller's node. Callers are spread evenly over the nodes. */
    Node node(int caller) {
        return nodes.get(caller % nodes.size());
    }

    Object key(Shop shop) {
        return setup.scene().keys().key(shop.id());
    }

    List<Object> keys(List<Shop> shops) {
        return shops.stream().map(this::key).toList();
    }

    /** Reads the shop on the caller's node, and checks the answer. */
    void read(int caller, Shop expected) throws InterruptedException {
        check(expected, node(caller).get(key(expected)));
    }

    void check(Object expected, Object answer) {
        if (!expected.equals(answer)) {
            throw new IllegalStateException(
                    "%s gave a wrong answer in place of %.60s".formatted(contender.title(), expected));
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

    long readAll(List<Shop> shops) throws Exception {
        return readAll(shops, READERS);
    }

    /** Reads the shops until neither Redis nor the origin is asked for any. */
    void bringNear(List<Shop> shops) throws Exception {
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            try (CommandCounter commands = new CommandCounter(setup.scene().redisPort())) {
                if (readAll(shops) == 0 && commands.settled().sent() == 0) {
                    return;
                }
            }
        }
        throw new IllegalStateException(contender.title() + " does not keep every key in memory");
    }

    /** Returns the number of calls to the origin since this was last asked. */
    long takeLoads() {
        return setup.originCalls().sumThenReset();
    }

    @Override
    public void close() {
        nodes.forEach(Node::close);
    }
}
