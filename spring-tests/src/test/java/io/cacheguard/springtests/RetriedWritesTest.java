package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.withStarter;
import static io.cacheguard.springtests.Threads.waitUntil;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.dao.DataAccessException;

/** Writes that the first node makes while it is cut off from Redis. The second node keeps its link. */
@Execution(ExecutionMode.SAME_THREAD)
class RetriedWritesTest {

    @AutoClose
    private static final Comparison FIRST_BEHIND_PROXY = firstBehindProxy();

    /** A cache that nothing loads. */
    @CacheConfig(cacheNames = "tokens")
    static class Tokens {
        @CachePut(key = "#id")
        public String issue(long id, String token) {
            return token;
        }

        @CacheEvict(key = "#id")
        public void revoke(long id) {}

        @CacheEvict(key = "#id", beforeInvocation = true)
        public void revokeFirst(long id) {}

        @CacheEvict(allEntries = true)
        public void revokeAll() {}
    }

    enum Removal {
        ONCE,
        BEFORE_INVOCATION,
        IN_TRANSACTION,
        CLEAR_IN_TRANSACTION
    }

    @ParameterizedTest
    @EnumSource
    void aRepeatedRemovalDoesNotCancelThePendingOne(Removal removal) {
        FIRST_BEHIND_PROXY.check(withStarter(Difference.REDIS_OUTAGE, "miss"), run -> {
            long id = run.row("any").id();
            Tokens tokens = run.first().bean(Tokens.class);
            tokens.issue(id, "revoked");
            duringOutage(run, () -> {
                switch (removal) {
                    case ONCE -> tokens.revoke(id);
                    case BEFORE_INVOCATION -> tokens.revokeFirst(id);
                    case IN_TRANSACTION -> run.first().transaction(Ending.COMMIT, () -> tokens.revoke(id));
                    case CLEAR_IN_TRANSACTION -> run.first().transaction(Ending.COMMIT, tokens::revokeAll);
                }
            });
            run.see(() -> run.second().cached("tokens", id));
        });
    }

    @Test
    void anEvictionFollowedByAFailedPutStillRemovesTheOldValue() {
        FIRST_BEHIND_PROXY.check(withStarter(Difference.REDIS_OUTAGE, false, false), run -> {
            long id = run.row("any").id();
            for (String cache : new String[] {"shops", "tokens"}) {
                run.first().cache(cache).put(id, "old");
                duringOutage(run, () -> {
                    run.first().cache(cache).evict(id);
                    ignoringRedis(() -> run.first().cache(cache).put(id, "new"));
                });
                run.see(() -> "old".equals(run.second().cached(cache, id)));
            }
        });
    }

    @Test
    void aRetriedPutDoesNotUndoALaterWrite() {
        FIRST_BEHIND_PROXY.check(always(false, "later", "later"), run -> {
            Row saved = run.row("old");
            Row updated = run.row("old");
            duringOutage(run, () -> {
                ignoringRedis(() -> run.first().save(saved, "earlier"));
                ignoringRedis(() -> run.first().save(updated, "earlier"));
                run.second().save(saved, "later");
                run.second().update(updated, "later");
            });
            run.see(() -> "earlier".equals(run.second().cached("shops", saved.id())));
            run.seeRead(run.second(), saved);
            run.seeRead(run.first(), updated);
        });
    }

    @Test
    void anAnnotatedPutInAStoreIsDeliveredAfterAnOutage() {
        FIRST_BEHIND_PROXY.check(withStarter(Difference.REDIS_OUTAGE, true, "token"), run -> {
            long id = run.row("any").id();
            Tokens tokens = run.first().bean(Tokens.class);
            duringOutage(run, () -> {
                ignoringRedis(() -> run.first().read(run.row("shows the node that Redis is away")));
                run.see(() -> ignoringRedis(() -> tokens.issue(id, "token")));
            });
            run.see(() -> run.second().cached("tokens", id));
        });
    }

    /** Returns once the first node has hits again, which it has only when it has delivered its writes. */
    private static void duringOutage(Run run, Runnable work) {
        Row row = run.row("any");
        run.fleet().link().refuse();
        try {
            work.run();
        } finally {
            run.fleet().link().resume();
        }
        waitUntil(() -> {
            int loads = row.reads();
            return ignoringRedis(() -> run.first().read(row)) && row.reads() == loads;
        });
    }

    /** Tells whether the call returned normally. */
    private static boolean ignoringRedis(Runnable call) {
        try {
            call.run();
            return true;
        } catch (DataAccessException _) {
            return false;
        }
    }

    private static Comparison firstBehindProxy() {
        Application application = Application.of(Tokens.class)
                .behindProxy()
                .with("spring.data.redis.timeout", "2s")
                .with("cacheguard.backend-timeout", "1s");
        application.secondNodeProperties.put("spring.data.redis.port", Applications.REDIS.port());
        application.secondNodeProperties.put("spring.data.redis.timeout", "20s");
        application.secondNodeProperties.put("cacheguard.backend-timeout", "20s");
        return application.compared();
    }
}
