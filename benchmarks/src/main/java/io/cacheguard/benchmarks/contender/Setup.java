package io.cacheguard.benchmarks.contender;

import java.time.Duration;
import java.util.function.LongFunction;

/**
 * What a contender's node is started with.
 *
 * @param redisPort the port of the Redis on 127.0.0.1
 * @param name the cache's name, which keeps its keys apart from those of other contenders
 */
public record Setup(int redisPort, String name, LongFunction<Shop> origin) {

    /** The most keys that a row uses. Every local tier has room for them. */
    public static final int MAX_KEYS = 10_000;

    public static final String HOST = "127.0.0.1";
    static final Duration TTL = Duration.ofMinutes(30);

    String redisUri() {
        return "redis://" + HOST + ':' + redisPort;
    }
}
