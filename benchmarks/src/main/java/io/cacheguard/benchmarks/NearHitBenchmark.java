package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Node;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/** The part of {@link NearHit} that runs in JMH's JVM. It is public and open because JMH extends it. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls start().
public class NearHitBenchmark {

    /** A power of two, so that a mask wraps the position. */
    private static final int DRAWS = 1 << 16;

    @Param
    Contender contender;

    @Param("0")
    int redisPort;

    @Param("0")
    int keys;

    @Param("0")
    int valueBytes;

    private List<Shop> shops;
    private Fleet fleet;
    private Node node;

    /** One thread's keys, which are drawn and boxed beforehand. */
    @State(Scope.Thread)
    public static class Draws {

        private Long[] ids;
        private int position;

        @Setup
        public void draw(NearHitBenchmark benchmark, ThreadParams thread) {
            ids = IntStream.of(Access.SKEWED.draw(DRAWS, benchmark.keys, thread.getThreadIndex()))
                    .mapToObj(Long::valueOf)
                    .toArray(Long[]::new);
        }

        Long next() {
            return ids[position++ & (DRAWS - 1)];
        }
    }

    @Setup
    public void start() throws Exception {
        shops = List.copyOf(Shop.range(0, keys, valueBytes));
        fleet = new Fleet(contender, 1, new Scene(redisPort, id -> shops.get(Math.toIntExact(id))));
        node = fleet.node(0);
        node.preload(fleet.keys(shops));
        // Spring's Redis cache has no copies, and those of the guard's annotated caches last a second. Neither ever
        // stops asking Redis.
        if (NearHit.annotated().contenders().contains(contender) && contender != Contender.SPRING_ANNOTATED_CAFFEINE) {
            fleet.readAll(shops);
        } else {
            fleet.bringNear(shops);
        }
    }

    @Benchmark
    public Shop hit(Draws draws) throws InterruptedException {
        return node.get(draws.next());
    }

    @TearDown
    public void stop() throws Exception {
        try {
            checkState(fleet.readAll(shops) == 0, "%s went to the origin while it was timed", contender.title());
        } finally {
            fleet.close();
        }
    }
}
