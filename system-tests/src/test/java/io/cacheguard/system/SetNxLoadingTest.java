package io.cacheguard.system;

import io.cacheguard.adapters.redis.RedisStore;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;

final class SetNxLoadingTest extends DistributedLoadingContract {

    @AutoClose
    private static final Servers SERVERS = Servers.startForShortHoldTimes(LockKind.SETNX);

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
        RedisStore store = store(lockPort);
        return Adapters.owned(store, store.setNxLocks(holdTime));
    }
}
