package io.cacheguard.benchmarks;

import com.google.common.base.Stopwatch;
import io.cacheguard.testkit.server.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs the chosen rows, each on a throwaway Redis. The report goes to standard output, and progress to standard error. */
public final class Bench {

    private Bench() {}

    /** Exits explicitly, since some peers leave threads that would keep the JVM alive. */
    public static void main(String[] arguments) throws IOException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            thread.getThreadGroup().uncaughtException(thread, failure);
            System.exit(1);
        });
        System.exit(run(arguments));
    }

    private static int run(String[] arguments) throws IOException {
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
        }
        Report report = new Report(System.out);
        int status = 0;
        for (Row row : options.rows()) {
            Stopwatch watch = Stopwatch.createStarted();
            try (Run run = new Run(options, report)) {
                row.run(run);
                System.err.println("The row took " + watch);
            } catch (Exception e) {
                LoggerFactory.getLogger(Bench.class).error("The row failed", e);
                report.verdict(List.of("The row " + Rows.ALL.inverse().get(row), "failed", "", "no"));
                status = 1;
            }
        }
        report.finish();
        return status;
    }
}
