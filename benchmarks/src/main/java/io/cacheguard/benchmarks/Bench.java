package io.cacheguard.benchmarks;

import io.cacheguard.testkit.server.RedisServer;
import java.util.Set;
import java.util.stream.Stream;

/** Runs the chosen rows on one throwaway Redis. The report goes to standard output, and progress to standard error. */
public final class Bench {

    private Bench() {}

    /** Exits explicitly, since some peers leave threads that would keep the JVM alive. */
    public static void main(String[] arguments) {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            thread.getThreadGroup().uncaughtException(thread, failure);
            System.exit(1);
        });
        System.exit(run(arguments));
    }

    private static int run(String[] arguments) {
        if (Stream.of(arguments).anyMatch(Set.of("-h", "--help")::contains)) {
            System.out.println(Options.USAGE);
            return 0;
        }
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + '\n' + Options.USAGE);
            return 2;
        }
        try (RedisServer redis = RedisServer.start()) {
            System.out.println(Machine.describe(redis) + options.pace().remark);
            for (Row row : options.rows()) {
                redis.command("FLUSHALL");
                System.out.println('\n' + row.run(redis, options));
            }
            return 0;
        } catch (Exception e) {
            throw new IllegalStateException("The benchmark failed", e);
        }
    }
}
