package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.cache.CacheManager;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.serializer.RedisSerializer;

/**
 * What holds with every Redis client. The second node is another service, with a name of its own, that shares the cache. The
 * scenarios clear it, so they take turns.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
abstract class RedisClientContract {

    @AutoClose
    final Comparison comparison;

    private final String factory;

    RedisClientContract(Application application, String factory) {
        this.comparison = application.withSecondNodeNamed("billing").compared();
        this.factory = factory;
    }

    @Test
    void theApplicationKeepsItsConnectionFactoryAndItsManager() {
        comparison.check(always(factory, "RedisCacheManager", "RedisCache"), run -> {
            run.see(() ->
                    run.first().bean(RedisConnectionFactory.class).getClass().getSimpleName());
            run.see(() -> run.first().bean(CacheManager.class).getClass().getSimpleName());
            run.see(() -> run.first().cache("shops").getClass().getSimpleName());
        });
    }

    @Test
    void servicesShareEntriesEvictionsAndPuts() {
        comparison.check(always("old", "old", 1, "evicted", "put", 2), run -> {
            Row row = run.row("old");
            run.seeRead(run.first(), row);
            run.seeRead(run.second(), row);
            run.see(row::reads);
            run.second().update(row, "evicted");
            run.seeRead(run.first(), row);
            run.second().save(row, "put");
            run.seeRead(run.first(), row);
            run.see(row::reads);
        });
    }

    @Test
    void anEntryHasSpringsKeyAndBytes() {
        comparison.check(always(true), run -> {
            Row row = run.row("value");
            run.first().read(row);
            byte[] key = ("shops::" + row.id()).getBytes(UTF_8);
            byte[] stored = run.second().redis().execute((RedisCallback<byte[]>)
                    redis -> redis.stringCommands().get(key));
            run.see(() -> Arrays.equals(stored, RedisSerializer.java().serialize("value")));
        });
    }

    @Test
    void servicesShareOneLoad() {
        comparison.check(
                onSpring("[value]", "many loads").butOnBothNodes(Difference.ONE_LOAD, "[value]", "one load"),
                run -> Races.crowd(run, 6, MethodStyle.PLAIN::find));
    }

    @Test
    void aLoadThatAnotherServicesEvictionOvertakesIsNotCached() {
        comparison.check(
                onSpring("old", "old").butOnBothNodes(Difference.OVERTAKEN_LOAD, "new", "new"), Races::overtake);
    }

    @Test
    void aLoadThatAClearOvertakesIsNotCached() {
        comparison.check(
                onSpring("old", "old").butOnBothNodes(Difference.OVERTAKEN_LOAD, "new", "new"),
                run -> Races.overtake(
                        run,
                        MethodStyle.PLAIN::find,
                        row -> run.second().shops().updateAll(() -> row.write("new"))));
    }

    @Test
    void deletingKeysByPatternShowsAtOnce() {
        afterRemoving(node -> node.redis().delete(node.redis().keys("shops::eu:*")), "new", "old");
    }

    @Test
    void clearingByPatternRemovesOnlyWhatMatches() {
        afterRemoving(node -> ((RedisCache) node.cache("shops")).clear("eu:*"), "new", "old");
    }

    @Test
    void aFlushShowsAtOnce() {
        afterRemoving(
                node -> node.redis().execute((RedisCallback<Void>) redis -> {
                    redis.serverCommands().flushDb();
                    return null;
                }),
                "new",
                "new");
    }

    private void afterRemoving(Consumer<Node> removal, String inEurope, String inAmerica) {
        comparison.check(always(inEurope, inAmerica), run -> {
            Row row = run.row("old");
            Shops shops = run.first().shops();
            for (int i = 0; i < 3; i++) {
                shops.find("eu:" + row.id(), row::read);
                shops.find("us:" + row.id(), row::read);
            }
            row.write("new");
            removal.accept(run.second());
            run.see(() -> shops.find("eu:" + row.id(), row::read));
            run.see(() -> shops.find("us:" + row.id(), row::read));
        });
    }

    @Test
    void invalidateTellsWhetherThereWereEntries() {
        comparison.check(always(true, false, "miss"), run -> {
            Row row = run.row("value");
            run.second().read(row);
            run.see(run.first().cache("shops")::invalidate);
            run.see(run.first().cache("shops")::invalidate);
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    /** Reads a new key twice through a method of this style, and sees both results and the number of loads. */
    static void readTwice(Run run, MethodStyle style) {
        Row row = run.row("value");
        run.see(() -> style.find(run.first(), row.id(), row::read));
        run.see(() -> style.find(run.first(), row.id(), row::read));
        run.see(row::reads);
    }
}
