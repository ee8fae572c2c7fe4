package io.cacheguard.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheguard.system.Patience;
import io.cacheguard.system.Servers;
import io.cacheguard.testkit.server.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.springframework.jdbc.core.JdbcTemplate;

/** Reads the gauges, from the nodes' reports and from the servers themselves. */
record Probe(List<ChildProcess> nodes, Servers servers, JdbcTemplate sql) {

    record Sample(long keys, long writes, Map<Gauge, Long> gauges) {}

    Sample sample() {
        List<Report> reports = nodes.stream().map(Probe::report).toList();
        Map<Gauge, Long> gauges = new EnumMap<>(Gauge.class);
        gauges.put(Gauge.HEAP_KB, sum(reports, Report::heapKb));
        gauges.put(Gauge.THREADS, sum(reports, Report::threads));
        gauges.put(Gauge.OPEN_FILES, sum(reports, Report::openFiles));
        gauges.put(
                Gauge.CONNECTIONS,
                Long.parseLong(servers.redis().info("connected_clients"))
                        + count("pg_stat_activity where backend_type = 'client backend'")
                        + zooKeeper("Connections"));
        gauges.put(Gauge.REDIS_KEYS, Long.parseLong(servers.redis().command("DBSIZE")));
        gauges.put(Gauge.ZOOKEEPER_NODES, zooKeeper("Node count"));
        gauges.put(Gauge.OUTBOX_ROWS, count("cacheguard_outbox"));
        return new Sample(sum(reports, Report::keys), sum(reports, Report::writes), gauges);
    }

    private static Report report(ChildProcess node) {
        if (!node.isAlive()) {
            throw new IllegalStateException("A node has ended:\n" + node.output());
        }
        return Report.lastIn(node.output()).orElseThrow();
    }

    private static long sum(List<Report> reports, ToLongFunction<Report> figure) {
        return reports.stream().mapToLong(figure).sum();
    }

    private long count(String rows) {
        return sql.queryForObject("select count(*) from " + rows, Long.class);
    }

    /** Returns a figure of the server's own statistics, or 0 if the lock needs no ZooKeeper. */
    private long zooKeeper(String figure) {
        if (servers.zooKeeper().isEmpty()) {
            return 0;
        }
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), servers.zooKeeper().get().port())) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(figure + ": "))
                    .mapToLong(line -> Long.parseLong(line.substring(figure.length() + 2)))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
