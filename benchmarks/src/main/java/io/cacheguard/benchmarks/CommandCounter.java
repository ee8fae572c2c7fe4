package io.cacheguard.benchmarks;

import io.cacheguard.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.regex.Pattern;

/** Counts the commands that Redis has run, those inside scripts included. It leaves out its own, and keep-alive pings. */
final class CommandCounter implements AutoCloseable {

    private static final Pattern CALLS = Pattern.compile("cmdstat_(?!info:|ping:)[^:]+:calls=(\\d+)");
    private static final long QUIET_MILLIS = 10;
    private static final int MAX_LOOKS = 100;

    private final RedisClient client;
    private final RedisCommands<String, String> commands;

    CommandCounter(RedisServer redis) {
        client = RedisClient.create("redis://127.0.0.1:" + redis.port());
        commands = client.connect().sync();
    }

    /** Returns the count once it stands still, since some contenders write and unlock after they have answered. */
    long settled() throws InterruptedException {
        long count = count();
        for (int look = 0; look < MAX_LOOKS; look++) {
            Thread.sleep(QUIET_MILLIS);
            long before = count;
            count = count();
            if (count == before) {
                return count;
            }
        }
        throw new IllegalStateException("Redis does not fall quiet between rounds");
    }

    private long count() {
        return CALLS.matcher(commands.info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
