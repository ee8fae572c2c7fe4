package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.elsewhere;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CacheEvict;

/** Jobs that empty a cache and fill it again. Each clears its cache, so each has nodes of its own. */
class RefreshJobsTest {

    /** Nothing shows whether the job wrote its origin before or after it read it. */
    private static final Expected LOADED_AGAIN = onSpring("value").but(Difference.REPEATED_EVICTION, "miss");

    @AutoClose
    private final Comparison jobs = Application.of(Job.class).compared();

    static class Job {
        @CacheEvict(cacheNames = "shops", allEntries = true, beforeInvocation = true)
        public void refresh(Runnable body) {
            body.run();
        }
    }

    @Test
    void whatAJobLoadsAfterItsEarlyClearIsLoadedAgain() {
        jobs.check(LOADED_AGAIN, run -> {
            Row row = run.row("value");
            run.first().bean(Job.class).refresh(() -> run.first().read(row));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void whatAJobsWorkersPutAfterItsEarlyClearIsLoadedAgain() {
        jobs.check(LOADED_AGAIN, run -> {
            Row row = run.row("value");
            Shops shops = run.first().shops();
            run.first().bean(Job.class).refresh(() -> elsewhere(() -> shops.save(row.id(), row::read)));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void whatATransactionLoadsAfterItsClearIsLoadedAgain() {
        jobs.check(LOADED_AGAIN, run -> {
            Row row = run.row("value");
            run.first().transaction(Ending.COMMIT, () -> {
                run.first().cache("shops").clear();
                run.first().read(row);
            });
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }
}
