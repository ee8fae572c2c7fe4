package io.cacheguard.bootstrap.drill;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.springframework.stereotype.Service;

/** Runs drills on the configured store and lock, one at a time on this node. */
@Service
final class Drills {
    private final CacheStore store;
    private final LockProvider locks;
    private final Semaphore turn = new Semaphore(1);

    /** Both sides of one drill, and the adapters that they ran on. */
    record Report(String drill, String scenario, String store, String lock, Figures cacheAside, Figures guarded) {}

    Drills(CacheStore store, LockProvider locks) {
        this.store = store;
        this.locks = locks;
    }

    /** Returns nothing if another drill is running. */
    Optional<Report> run(Drill drill) {
        if (!turn.tryAcquire()) {
            return Optional.empty();
        }
        // Unique, so that drills on other nodes share neither entries nor locks with this one.
        String name = "drill-" + UUID.randomUUID();
        try (ScratchStore scratch = new ScratchStore(store)) {
            // Fails early if the store is away, and spares cache-aside the first call's cost.
            Patience.await(scratch.read(List.of(new CacheKey(name, ""))));
            return Optional.of(new Report(
                    drill.id(),
                    drill.scenario,
                    store.getClass().getSimpleName(),
                    locks.getClass().getSimpleName(),
                    play(drill, origin -> new CacheAside(scratch, name + "-aside", drill.ttl(), origin)),
                    play(drill, origin -> GuardedNodes.start(scratch, locks, name, drill, origin))));
        } finally {
            turn.release();
        }
    }

    private static Figures play(Drill drill, Function<SlowOrigin, ScratchCache> cacheOf) {
        SlowOrigin origin = new SlowOrigin();
        try (ScratchCache cache = cacheOf.apply(origin);
                Trial trial = new Trial(cache, origin)) {
            drill.play(trial);
            return trial.figures();
        }
    }
}
