package io.cacheguard.system.chaos;

import io.cacheguard.system.Patience;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Waits until the running nodes have recovered: each takes a write, each answers for the written shops out of the cache and
 * reports its backends as up, and the outbox rows that the fault left are delivered.
 */
final class Recovery {

    static final Duration LIMIT = Duration.ofSeconds(30);

    /** So many that every shard is all but sure to hold one. */
    private static final int PROBES = 16;

    private final Deployment deployment;
    private final Recorder recorder;
    private final long[] probes;

    Recovery(Deployment deployment, Recorder recorder) {
        this.deployment = deployment;
        this.recorder = recorder;
        try (ShopClient client = deployment.client(0, recorder)) {
            probes = Stream.generate(client::create)
                    .limit(PROBES)
                    .flatMapToLong(created -> Arrays.stream(created.keys()))
                    .toArray();
        }
    }

    /** Returns what is still missing after the limit, if anything. */
    Optional<String> await() {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        List<String> leftOver = deployment.database.outboxRows();
        Map<String, BooleanSupplier> signs = new LinkedHashMap<>();
        List<Integer> running = IntStream.range(0, Deployment.NODES)
                .filter(deployment::isUp)
                .boxed()
                .toList();
        running.forEach(node -> signs.put(
                "no write on node-" + node,
                on(node, client -> client.update(probes[node]).isOk())));
        running.forEach(node -> {
            signs.put(
                    "no hit on node-" + node,
                    on(node, client -> client.readAll(probes).isHit()));
            signs.put("a backend is away from node-" + node, on(node, ShopClient::reachesBackends));
        });
        signs.put(
                "rows are left in the outbox", () -> Collections.disjoint(leftOver, deployment.database.outboxRows()));
        return signs.entrySet().stream()
                .filter(sign -> !shows(sign.getValue(), deadline))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private BooleanSupplier on(int node, Predicate<ShopClient> sign) {
        return () -> {
            try (ShopClient client = deployment.client(node, recorder)) {
                return sign.test(client);
            }
        };
    }

    private static boolean shows(BooleanSupplier sign, long deadline) {
        try {
            Patience.soon()
                    .atMost(Duration.ofNanos(Math.max(1, deadline - System.nanoTime())))
                    .until(sign::getAsBoolean);
            return true;
        } catch (ConditionTimeoutException late) {
            return false;
        }
    }
}
