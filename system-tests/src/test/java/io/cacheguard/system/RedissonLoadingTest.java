package io.cacheguard.system;

import io.cacheguard.adapters.redisson.RedissonLocks;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class RedissonLoadingTest extends DistributedLoadingContract {

    @AutoClose
    private static final Servers SERVERS = Servers.startForShortHoldTimes(LockKind.REDISSON);

    @Override
    Servers servers() {
        return SERVERS;
    }

    @Override
    int lockPort() {
        return SERVERS.redis().port();
    }

    @Override
    Adapters adapters(Duration holdTime, int lockPort) {
        return Adapters.owned(
                store(SERVERS.redis().port()),
                RedissonLocks.connect(new LettuceConnectionFactory("127.0.0.1", lockPort), namespace, holdTime));
    }

    /** Each node holds one lock at all times, for its watchdog. */
    @Override
    int locksHeld() {
        return super.locksHeld() - nodes.size();
    }
}
