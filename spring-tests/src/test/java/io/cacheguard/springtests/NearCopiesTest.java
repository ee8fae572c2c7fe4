package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.withStarter;
import static io.cacheguard.springtests.Threads.waitUntil;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The copies of {@code shops} last so long that only a write can have ended one. Those of {@code pages} last the default second. */
@Execution(ExecutionMode.SAME_THREAD)
class NearCopiesTest {

    @AutoClose
    private static final Comparison ONE_SERVICE = nearCopies().compared();

    @AutoClose
    private static final Comparison TWO_SERVICES =
            nearCopies().withSecondNodeNamed("billing").compared();

    private static Application nearCopies() {
        return Application.of(Pages.class)
                .with("cacheguard.caches.shops.near-size", "1MB")
                .with("cacheguard.caches.shops.near-ttl", "30s")
                .with("cacheguard.caches.pages.near-size", "1MB");
    }

    enum Write {
        EVICTION,
        PUT,
        CLEAR,
        EVICTION_IN_TRANSACTION;

        void on(Node node, Row row, String value) {
            switch (this) {
                case EVICTION -> node.update(row, value);
                case PUT -> node.save(row, value);
                case CLEAR -> node.shops().updateAll(() -> row.write(value));
                case EVICTION_IN_TRANSACTION -> node.transaction(Ending.COMMIT, () -> node.update(row, value));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void noCopyOutlivesAWriteOnAnotherNode(Write write) {
        noCopyOutlives(ONE_SERVICE, write);
    }

    @ParameterizedTest
    @EnumSource
    void noCopyOutlivesAWriteByAServiceWithAnotherName(Write write) {
        noCopyOutlives(TWO_SERVICES, write);
    }

    private static void noCopyOutlives(Comparison comparison, Write write) {
        comparison.check(withStarter(Difference.NEAR_COPIES, "1", "2", "3", "4", "5"), run -> {
            Row row = run.row("0");
            for (int version = 1; version <= 5; version++) {
                takeCopy(run, "shops", row, () -> run.first().read(row));
                write.on(run.second(), row, "" + version);
                run.seeRead(run.first(), row);
            }
        });
    }

    @Test
    void aForeignDeleteShowsWithinTheNearTtl() {
        ONE_SERVICE.check(withStarter(Difference.NEAR_COPIES, "new"), run -> {
            Row row = run.row("old");
            Callable<String> read = () -> run.first().bean(Pages.class).render(row.id(), row::read);
            takeCopy(run, "pages", row, read);
            row.write("new");
            run.second().redis().delete("pages::" + row.id());
            Thread.sleep(Duration.ofSeconds(1));
            run.see(read);
        });
    }

    /** Reads until the first node has a copy, which shows in a hit while the entry is hidden under another Redis key. */
    private static void takeCopy(Run run, String cache, Row row, Callable<String> read) {
        StringRedisTemplate redis = run.second().redis();
        String key = cache + "::" + row.id();
        waitUntil(() -> {
            for (int i = 0; i < 5; i++) {
                read.call();
            }
            if (!redis.hasKey(key)) {
                return false;
            }
            redis.rename(key, "hidden::" + row.id());
            int loads = row.reads();
            read.call();
            redis.rename("hidden::" + row.id(), key);
            return row.reads() == loads;
        });
    }
}
