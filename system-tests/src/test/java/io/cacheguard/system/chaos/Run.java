package io.cacheguard.system.chaos;

import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Takes one deployment through one schedule, and records what happens. */
final class Run {

    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(50);

    private final Deployment deployment;
    private final Instant deadline;
    private final PrintStream out;
    private final Recorder recorder = new Recorder();
    private final RunClock clock = recorder.clock;
    private final List<Episode> episodes = new ArrayList<>();
    private long printedAt;

    Run(Deployment deployment, Instant deadline, PrintStream out) {
        this.deployment = deployment;
        this.deadline = deadline;
        this.out = out;
    }

    /** Ends early at the deadline, or when the nodes do not recover. */
    History perform(List<Schedule.Step> schedule, int operations, long seed, int readsPerWrite)
            throws InterruptedException {
        LoadSampler sampler = new LoadSampler(deployment.postgres, clock);
        try (sampler;
                Workload workload = new Workload(deployment, recorder, seed, readsPerWrite)) {
            follow(schedule, operations, workload);
        }
        Database database = deployment.database;
        database.holdStill();
        return new History(
                recorder.operations(), database.commits(clock), database.rows(), sampler.samples(), episodes);
    }

    /** Spreads the faults over the operations. Clients that get ahead leave the CPU to whatever is restarting. */
    private void follow(List<Schedule.Step> schedule, int operations, Workload workload) throws InterruptedException {
        Recovery recovery = new Recovery(deployment, recorder);
        long share = operations / (schedule.size() + 1);
        for (Schedule.Step step : schedule) {
            long due = share * (episodes.size() + 1);
            workload.hurryUntil(due + 2 * share);
            if (!awaitOperations(due) || !endure(step, recovery)) {
                return;
            }
        }
        workload.hurryUntil(operations);
        if (awaitOperations(operations)) {
            awaitRestartedNode(recovery);
        }
    }

    /** Returns whether there is time left. */
    private boolean awaitOperations(long count) throws InterruptedException {
        while (Instant.now().isBefore(deadline)) {
            if (recorder.count() >= count) {
                return true;
            }
            if (clock.now() - printedAt > TimeUnit.MICROSECONDS.convert(PROGRESS_INTERVAL)) {
                print("no fault");
            }
            Thread.sleep(POLL.toMillis());
        }
        return false;
    }

    /** Returns whether the nodes recovered. */
    private boolean endure(Schedule.Step step, Recovery recovery) {
        Saboteur saboteur = new Saboteur(deployment, step);
        saboteur.awaitNodes();
        long began = clock.now();
        String target = saboteur.strike();
        long healed = clock.now();
        Optional<String> missing = recovery.await();
        episodes.add(new Episode(step.fault(), target, began, healed, clock.now(), missing));
        print("fault %d: %s (%s) for %.1f s; %s after %.1f s"
                .formatted(
                        episodes.size(),
                        step.fault(),
                        target,
                        RunClock.seconds(healed - began),
                        missing.orElse("recovered"),
                        RunClock.seconds(clock.now() - healed)));
        return missing.isEmpty();
    }

    /** A killed node is part of each recovery from when it is back, which may be after the last fault. */
    private void awaitRestartedNode(Recovery recovery) {
        deployment.awaitNodes();
        long back = clock.now();
        recovery.await()
                .ifPresent(missing -> episodes.add(new Episode(
                        Fault.NODE_KILL, "an earlier step", back, back, clock.now(), Optional.of(missing))));
    }

    private void print(String news) {
        printedAt = clock.now();
        out.printf("%6.1f s %,10d operations  %s%n", RunClock.seconds(printedAt), recorder.count(), news);
    }
}
