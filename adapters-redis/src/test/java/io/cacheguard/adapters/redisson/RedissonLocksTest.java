package io.cacheguard.adapters.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.DistributedLockContract;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedissonLocksTest extends DistributedLockContract {

    private static RedisServer server;

    @BeforeAll
    static void startServer() {
        server = RedisServer.start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected int port() {
        return server.port();
    }

    @Override
    protected LockProvider open(String namespace, int port) {
        return RedissonLocks.connect(new LettuceConnectionFactory("127.0.0.1", port), namespace, HOLD_TIME);
    }

    @Override
    protected long footprint(String namespace) {
        return server.command("KEYS", "*" + namespace + "*").lines().count();
    }

    @Override
    protected long restingFootprint() {
        return 1;
    }

    @Test
    void aRunOfShortLocksDoesNotMultiplyTheRenewalsOfALongOne() {
        LockProvider a = node();
        server.command("FLUSHALL");
        await().until(() -> footprint(namespace) == restingFootprint());
        for (int i = 0; i < 200; i++) {
            assertThat(tryLock(a, "short").orElseThrow().release()).succeedsWithin(HOLD_TIME);
        }
        assertThat(tryLock(a, "long")).isPresent();
        server.command("CONFIG", "RESETSTAT");

        await().during(HOLD_TIME).until(() -> renewals() < 30);

        assertThat(renewals()).isPositive();
    }

    @Test
    void aLockThatVanishesFromRedisIsLost() {
        HeldLock lock = tryLock(node(), "k").orElseThrow();

        server.command("FLUSHALL");

        assertThat(lock.lost()).succeedsWithin(HOLD_TIME);
        assertThat(lock.release()).succeedsWithin(HOLD_TIME);
    }

    @Test
    void locksWorkOnAfterRedisForgetsItsScripts() {
        LockProvider a = node();
        server.command("SCRIPT", "FLUSH");

        assertThat(tryLock(a, "k").orElseThrow().release()).succeedsWithin(HOLD_TIME);

        assertThat(tryLock(a, "k")).isPresent();
    }

    @Test
    void locksWorkAgainAfterARestart() {
        try (RedisServer own = RedisServer.start();
                LockProvider a = open(namespace, own.port())) {
            HeldLock lock = tryLock(a, "k").orElseThrow();

            own.kill();
            assertThat(lock.lost()).succeedsWithin(HOLD_TIME.multipliedBy(2));
            assertThat(a.tryLock(List.of("k"))).failsWithin(Duration.ofSeconds(10));
            own.restart();

            await().ignoreExceptions().until(() -> tryLock(a, "k").isPresent());
        }
    }

    @Test
    void closingFreesTheLocksWithoutWaitingForThemToExpire() {
        LockProvider a = node();
        List<String> names = IntStream.range(0, 50).mapToObj(Integer::toString).toList();
        assertThat(a.tryLock(names).toCompletableFuture().join()).hasSize(50);

        a.close();

        assertThat(node().tryLock(names).toCompletableFuture().join()).hasSize(50);
    }

    @Test
    void failedAttemptsToConnectLeaveNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();

        assertTimeout(Duration.ofMillis(3500), () -> open(namespace, Ports.free()))
                .close();

        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().contains("redisson"))
                .isSubsetOf(before));
    }

    @Test
    void tooManyNamesAtOnceAreRefused() {
        LockProvider a = node();
        assertThat(tryLock(a, "k")).isPresent();
        List<String> names = IntStream.range(0, RedissonLocks.MAX_NAMES)
                .mapToObj(Integer::toString)
                .toList();

        assertThatThrownBy(a.tryLock(names).toCompletableFuture()::join).hasMessageContaining("More than 16384");
        assertThat(tryLock(a, "other")).isPresent();
    }

    private static int renewals() {
        Matcher calls = Pattern.compile("cmdstat_pexpire:calls=(\\d+)").matcher(server.command("INFO", "commandstats"));
        return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
    }
}
