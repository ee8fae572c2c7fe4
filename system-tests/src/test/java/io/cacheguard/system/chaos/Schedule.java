package io.cacheguard.system.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The faults of a run, which depend on nothing but the seed, the kinds and their number. */
final class Schedule {

    private static final int SHORTEST_MILLIS = 800;
    private static final int LONGEST_MILLIS = 2000;

    /**
     * One fault to inject.
     *
     * @param target picks the node or the shard, from 0 to 2
     * @param length falls on either side of a lease and of the outbox's stamp
     */
    record Step(Fault fault, int target, Duration length) {}

    private Schedule() {}

    /** Every kind comes once before any comes again. */
    static List<Step> of(long seed, List<Fault> kinds, int count) {
        Random random = new Random(seed);
        List<Step> steps = new ArrayList<>();
        List<Fault> round = new ArrayList<>();
        while (steps.size() < count && !kinds.isEmpty()) {
            if (round.isEmpty()) {
                round.addAll(kinds);
            }
            steps.add(new Step(
                    round.remove(random.nextInt(round.size())),
                    random.nextInt(Deployment.NODES),
                    Duration.ofMillis(random.nextInt(SHORTEST_MILLIS, LONGEST_MILLIS))));
        }
        return steps;
    }
}
