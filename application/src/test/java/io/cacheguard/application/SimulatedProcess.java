package io.cacheguard.application;

import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** One node's share of the simulated time: it has a clock of its own, and can be paused and killed. */
final class SimulatedProcess implements Ticker, Scheduler {

    private final SimulatedWorld world;
    private final long clockOffset;
    private long pausedUntil;
    private boolean dead;

    SimulatedProcess(SimulatedWorld world) {
        this.world = world;
        this.clockOffset = world.random.nextLong();
    }

    @Override
    public long nanos() {
        return world.clock.nanos() + clockOffset;
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        AtomicBoolean cancelled = new AtomicBoolean();
        Timer timer = world.clock.schedule(
                delay,
                () -> runWhenAwake(() -> {
                    if (!cancelled.get()) {
                        task.run();
                    }
                }));
        return () -> {
            cancelled.set(true);
            timer.cancel();
        };
    }

    void pause(Duration length) {
        pausedUntil = Math.max(pausedUntil, world.clock.nanos() + length.toNanos());
    }

    void kill() {
        dead = true;
    }

    boolean dead() {
        return dead;
    }

    /** What fell due during a pause runs after it, in any order. */
    private void runWhenAwake(Runnable task) {
        long paused = pausedUntil - world.clock.nanos();
        if (paused > 0) {
            world.clock.schedule(world.upToMillis(1).plusNanos(paused), () -> runWhenAwake(task));
        } else if (!dead) {
            task.run();
        }
    }
}
