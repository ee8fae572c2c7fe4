package io.cacheguard.benchmarks;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Lists;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Every call asks for keys that nobody has asked for, of an origin that answers at once. Some contenders store after
 * they have answered, so a round ends when its entries are in Redis.
 */
final class ColdLoads implements Workload {

    private static final int KEYS_PER_LOOK = 200;
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final int batch;
    private final int valueBytes;
    private final AtomicLong nextId = new AtomicLong();

    /** With a batch above 1, each call is a {@code getAll}. */
    ColdLoads(int batch, int valueBytes) {
        this.batch = batch;
        this.valueBytes = valueBytes;
    }

    @Override
    public String method() {
        return Report.format(
                "Each call loads %s with values of %,d bytes. A round ends when its entries are in Redis.",
                batch == 1 ? "a new key," : batch + " new keys,", valueBytes);
    }

    @Override
    public Lineup<Fleet> start(Run run, List<Contender> contenders) {
        return run.lineup(contenders, 1, run.scene(id -> Shop.of(id, valueBytes)));
    }

    @Override
    public Rate round(Run run, Fleet fleet, Crowd callers, Duration length) throws Exception {
        long first = nextId.get();
        Crowd.Span calls = callers.repeat(length, caller -> load(fleet, caller));
        long loads = fleet.takeLoads();
        List<Long> newestFirst =
                Lists.reverse(ContiguousSet.closedOpen(first, nextId.get()).asList());
        List<String[]> looks = Lists.transform(
                Lists.partition(newestFirst, KEYS_PER_LOOK),
                ids -> ids.stream().map(fleet.node(0)::redisKey).toArray(String[]::new));

        long end = awaitStored(run, looks);
        // Removing them keeps Redis the same size for every round.
        long stored = looks.stream().mapToLong(run.redis::del).sum();
        removeWhatIsBeside(run, fleet);
        if (stored < newestFirst.size()) {
            System.err.printf(
                    "%s has stored only %d of %d, and only those count%n",
                    fleet.contender.title(), stored, newestFirst.size());
        }
        return Rate.of(
                new Crowd.Span(calls.start(), end, stored).perSecond() / batch, (double) loads / calls.operations());
    }

    /** The guard keeps a header and some state beside each entry of an annotated cache, in keys that end with the entry's. */
    private static void removeWhatIsBeside(Run run, Fleet fleet) {
        List<String> beside =
                run.redis.keys("cacheguard:{????}?:" + fleet.node(0).redisKey("*"));
        Lists.partition(beside, KEYS_PER_LOOK).forEach(keys -> run.redis.del(keys.toArray(String[]::new)));
    }

    private int load(Fleet fleet, int caller) throws InterruptedException {
        long id = nextId.getAndAdd(batch);
        if (batch == 1) {
            fleet.read(caller, Shop.of(id, valueBytes));
        } else {
            List<Shop> shops = List.copyOf(Shop.range(id, batch, valueBytes));
            fleet.check(shops, fleet.node(caller).getAll(fleet.keys(shops)));
        }
        return 1;
    }

    /** Returns when the last entry arrived. The newest come first, and further looks that find all in place are free. */
    static long awaitStored(Run run, List<String[]> looks) {
        long end = System.nanoTime();
        long deadline = end + PATIENCE.toNanos();
        for (int look = 0; look < looks.size(); look++) {
            String[] keys = looks.get(look);
            boolean charged = look == 0;
            while (run.redis.exists(keys) < keys.length && System.nanoTime() - deadline < 0) {
                charged = true;
            }
            end = charged ? System.nanoTime() : end;
        }
        return end;
    }
}
