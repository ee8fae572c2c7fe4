package io.cacheguard.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.system.LockKind;
import io.cacheguard.system.Servers;
import io.cacheguard.system.Tool;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The command behind {@code scripts/soak}. */
@Command(
        name = "scripts/soak",
        sortOptions = false,
        showDefaultValues = true,
        description =
                "Runs two nodes with small heaps over ever new keys, on throwaway servers, and checks that nothing keeps growing.",
        footer =
                "%nExits with 0 if all is well, 1 if something grows, 2 on a bad option, and 3 if a node failed or fell behind.")
public final class Soak implements Callable<Integer> {

    private static final int MOST_SAMPLES = 60;
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(2);
    private static final String HEAP = "64m";

    /** Below this share of the planned keys, a flat line may only show that little was done. */
    private static final double LEAST_PROGRESS = 0.85;

    private final PrintStream out = System.out;
    private final Map<Gauge, List<Long>> series = new EnumMap<>(Gauge.class);

    @Spec
    private CommandSpec command;

    @Option(names = "--minutes", description = "How long to run, from 0.5 to 600. The first third is not judged.")
    private double minutes = 20;

    @Option(names = "--lock", description = "setnx, redisson or zookeeper.")
    private LockKind lock = LockKind.ZOOKEEPER;

    @Option(
            names = "--rate",
            description =
                    "New keys in a second. Of 100, 25 exist, 25 are cached as absent, 50 meet a key filter, and 1 is written.")
    private int rate = 2000;

    @Option(names = "--no-build", description = "Uses what the last run has built.")
    @SuppressWarnings("UnusedVariable") // The script acts on it.
    private boolean noBuild;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this.")
    @SuppressWarnings("UnusedVariable")
    private boolean help;

    public static void main(String[] arguments) {
        Tool.run(new Soak(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Tool.require(command, minutes >= 0.5 && minutes <= 600, "--minutes must be from 0.5 to 600.");
        Tool.require(command, rate > 0 && rate <= 100_000, "--rate must be from 1 to 100,000.");
        Duration length = Duration.ofMillis((long) (minutes * 60_000));
        int samples = (int) Math.min(MOST_SAMPLES, length.dividedBy(SHORTEST_INTERVAL));
        long planned = rate * length.toSeconds();
        out.printf(
                "Starting %d nodes with %s of heap each and the lock %s, for %,d keys. Figures are sums over both.%n",
                SoakNode.NODES, HEAP, lock.profile(), planned);
        long keys;
        try (Servers servers = Servers.start(lock);
                PostgresServer postgres = PostgresServer.start()) {
            JdbcTemplate sql = new JdbcTemplate(
                    new DriverManagerDataSource(postgres.jdbcUrl(), postgres.username(), postgres.password()));
            sql.execute("alter role current_user set log_statement = 'none'");
            sql.execute(new ClassPathResource("io/cacheguard/adapters/jpa/outbox-postgresql.sql")
                    .getContentAsString(UTF_8));
            // With a minute to spare, since the first node is at work while the second starts.
            long ids = planned + rate * 60L;
            sql.execute(Rounds.schema(ids));
            Duration interval = length.dividedBy(samples);
            try (ChildProcess first = startNode(0, servers, postgres, ids, interval);
                    ChildProcess second = startNode(1, servers, postgres, ids, interval)) {
                keys = watch(new Probe(List.of(first, second), servers, sql), samples, interval);
            }
        }
        return judge(keys, planned);
    }

    private ChildProcess startNode(int node, Servers servers, PostgresServer postgres, long ids, Duration interval) {
        Map<String, Object> settings = new HashMap<>(postgres.properties());
        settings.putAll(servers.redis().properties());
        servers.zooKeeper().ifPresent(server -> settings.putAll(server.properties()));
        settings.putAll(Map.of(
                "spring.application.name",
                "soak",
                "spring.data.jpa.repositories.enabled",
                false,
                "cacheguard.lock",
                lock.profile(),
                "soak.node",
                node,
                "soak.rate",
                rate,
                "soak.keys",
                ids,
                "soak.report-millis",
                interval.toMillis()));
        List<String> java = new ArrayList<>(Tool.java(HEAP, SoakNode.class));
        settings.forEach((name, value) -> java.add("--" + name + "=" + value));
        return ChildProcess.start("soak", java, output -> Report.lastIn(output).isPresent());
    }

    /** Returns how many keys were used. */
    private long watch(Probe probe, int samples, Duration interval) throws InterruptedException {
        out.printf("%7s %11s %9s", "seconds", "keys", "writes");
        Stream.of(Gauge.values()).forEach(gauge -> out.printf(" %15s", gauge));
        out.println();
        Instant start = Instant.now();
        long keys = 0;
        for (int i = 1; i <= samples; i++) {
            MILLISECONDS.sleep(Duration.between(Instant.now(), start.plus(interval.multipliedBy(i)))
                    .toMillis());
            Probe.Sample sample = probe.sample();
            keys = sample.keys();
            out.printf("%7d %,11d %,9d", Duration.between(start, Instant.now()).toSeconds(), keys, sample.writes());
            sample.gauges().forEach((gauge, value) -> {
                series.computeIfAbsent(gauge, _ -> new ArrayList<>()).add(value);
                out.printf(" %,15d", value);
            });
            out.println();
        }
        return keys;
    }

    private int judge(long keys, long planned) {
        out.printf("%n%-16s %12s %12s %12s %12s%n", "", "highest", "middle third", "last third", "allowed");
        boolean level = true;
        for (Gauge gauge : series.keySet()) {
            Gauge.Trend trend = gauge.trend(series.get(gauge));
            level &= trend.levelsOff();
            out.printf(
                    "%-16s %,12d %,12.0f %,12.0f %,12.0f  %s%n",
                    gauge,
                    Collections.max(series.get(gauge)),
                    trend.middle(),
                    trend.last(),
                    trend.allowed(),
                    trend.levelsOff() ? "level" : "GROWING");
        }
        if (keys < planned * LEAST_PROGRESS) {
            out.printf("%nNOT FINISHED: the nodes used only %,d of %,d keys. Lower --rate.%n", keys, planned);
            return Tool.UNFINISHED;
        }
        out.printf("%n%s over %,d distinct keys.%n", level ? "PASSED" : "FAILED", keys);
        return level ? 0 : 1;
    }
}
