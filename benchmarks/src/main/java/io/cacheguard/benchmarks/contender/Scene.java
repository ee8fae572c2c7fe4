package io.cacheguard.benchmarks.contender;

import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * What all contenders of one measurement have in common.
 *
 * @param redisPort the port of the Redis on 127.0.0.1
 * @param rows what the origin has for each id
 * @param room by how much each local tier is larger than usual
 * @param zooKeeper gives a connect string to those who need one
 */
public record Scene(int redisPort, LongFunction<Shop> rows, KeyShape keys, int room, Supplier<String> zooKeeper) {

    /** Every local tier usually has room for so many shops of 200 bytes. */
    public static final int NEAR_KEYS = 10_000;

    public static final String HOST = "127.0.0.1";

    public Scene(int redisPort, LongFunction<Shop> rows) {
        this(redisPort, rows, KeyShape.NUMBER, 1, () -> {
            throw new IllegalStateException("This scene has no ZooKeeper");
        });
    }

    public Scene with(KeyShape keys) {
        return new Scene(redisPort, rows, keys, room, zooKeeper);
    }

    public Scene withRoom(int room) {
        return new Scene(redisPort, rows, keys, room, zooKeeper);
    }

    public Scene withZooKeeper(Supplier<String> zooKeeper) {
        return new Scene(redisPort, rows, keys, room, zooKeeper);
    }

    public static String redisUri(int port) {
        return "redis://" + HOST + ':' + port;
    }
}
