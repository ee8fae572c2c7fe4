package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.primitives.Ints;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One seeded scenario, run once for each {@link Protection}. It counts, so it needs no idle machine. */
final class Guide implements Row {

    private static final int NODES = 2;
    private static final int CALLERS = 200;

    private static final Duration LOAD = Duration.ofMillis(50);

    /** Long enough for every caller to arrive during it, on a busy machine too. */
    private static final Duration SLOW_LOAD = Duration.ofSeconds(1);

    private record Trouble(String title, List<Integer> ids, Duration loadTime, boolean killsRedis) {}

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT);
    }

    @Override
    public void run(Run run) throws Exception {
        int reads = run.pace.pick(CALLERS, 2000, 2000);
        int shops = ShopTable.SHOPS;
        List<Trouble> troubles = List.of(
                new Trouble("Hot key", Collections.nCopies(CALLERS, 0), SLOW_LOAD, false),
                new Trouble(
                        "Absent ids",
                        Lists.transform(Ints.asList(Access.UNIFORM.draw(reads, shops, 1)), id -> id + shops),
                        LOAD,
                        false),
                new Trouble("Mass expiry", Ints.asList(Access.SKEWED.draw(reads, shops, 2)), LOAD, false),
                new Trouble("Redis down", Ints.asList(Access.SKEWED.draw(reads, shops, 3)), LOAD, true));
        List<List<String>> lines = new ArrayList<>();
        for (Protection protection : Protection.values()) {
            System.err.println("Guide: " + protection.title + " ...");
            lines.add(suffer(troubles, protection));
        }
        List<String> headings = new ArrayList<>(List.of("Step"));
        troubles.forEach(trouble -> headings.add(trouble.title()));
        headings.add("Reads refused");
        run.report.section(
                "One protection at a time",
                Report.format("""
                %d callers on %d nodes read %,d shops whose entries have all expired. Each reads the hot key once,
                and its load takes %,d ms. The other troubles have %,d reads each, and loads of %d ms.
                Each cell is the origin's loads / the most that ran at once.""", CALLERS, NODES, shops, SLOW_LOAD.toMillis(), reads, LOAD.toMillis()),
                headings,
                lines);
    }

    private static List<String> suffer(List<Trouble> troubles, Protection protection) throws Exception {
        ShopTable table = new ShopTable();
        List<String> line = new ArrayList<>(List.of(protection.title));
        LongAdder refused = new LongAdder();
        try (RedisServer redis = RedisServer.start();
                Closer closer = Closer.create();
                Crowd callers = new Crowd(CALLERS)) {
            List<Protection.Reader> nodes = Stream.generate(() -> protection.start(redis.port(), table, closer))
                    .limit(NODES)
                    .toList();
            table.expireAfter(() -> nodes.get(0)
                    .read(LongStream.range(0, ShopTable.SHOPS).boxed().toList()));
            for (Trouble trouble : troubles) {
                if (trouble.killsRedis()) {
                    redis.kill();
                    // Near copies answer until the lease is over.
                    Thread.sleep(CacheGuards.DEFAULT_LEASE.toMillis());
                }
                table.begin(trouble.loadTime());
                callers.run(caller -> {
                    for (int i = caller; i < trouble.ids().size(); i += CALLERS) {
                        refused.add(
                                answers(nodes.get(caller % NODES), trouble.ids().get(i)) ? 0 : 1);
                    }
                    return caller;
                });
                line.add(Report.format("%,d / %d", table.loads(), table.peak()));
            }
        }
        line.add(Report.format("%,d", refused.sum()));
        return line;
    }

    private static boolean answers(Protection.Reader node, long id) {
        try {
            checkState(
                    node.read(List.of(id)).equals(ShopTable.rows(Set.of(id))), "The answer for shop %s is wrong", id);
            return true;
        } catch (OverloadedException shed) {
            return false;
        }
    }
}
