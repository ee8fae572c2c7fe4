package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.topology.LocksWithStore;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.DistributedLockContract;
import io.cacheguard.testkit.server.RedisServer;
import java.io.IOException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SetNxLocksTest extends DistributedLockContract {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @Override
    protected int port() {
        return REDIS.port();
    }

    @Override
    protected LockProvider open(String namespace, int port) {
        return new LocksWithStore(RedisStore.connect("redis://127.0.0.1:" + port, namespace), HOLD_TIME);
    }

    @Override
    protected long footprint(String namespace) {
        return REDIS.command("KEYS", "cacheguard:" + namespace + ":*")
                .lines()
                .filter(key -> !key.isEmpty())
                .count();
    }

    @Test
    void aReplayedTryRecognisesItsOwnToken() throws IOException {
        String script =
                new String(SetNxLocks.class.getResourceAsStream("lock.lua").readAllBytes(), UTF_8);
        Function<String, String> tryAs = token ->
                REDIS.command("EVAL", script, "1", namespace, "5000", token).strip();

        assertThat(Stream.of("mine", "mine", "theirs").map(tryAs)).containsExactly("1", "1", "0");
    }

    @Test
    void anEvictedLockIsReportedLostAndNotTakenBack() {
        HeldLock lock = tryLock(node(), "k").orElseThrow();

        REDIS.command("DEL", "cacheguard:" + namespace + ":lock:k");

        assertThat(lock.lost()).succeedsWithin(HOLD_TIME);
        assertThat(footprint(namespace)).isZero();
    }
}
