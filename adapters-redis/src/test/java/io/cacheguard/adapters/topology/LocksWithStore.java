package io.cacheguard.adapters.topology;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** {@code SET NX} locks that close their store with them. */
public record LocksWithStore(RedisStore store, LockProvider locks) implements LockProvider {
    public LocksWithStore(RedisStore store, Duration holdTime) {
        this(store, store.setNxLocks(holdTime));
    }

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        return locks.tryLock(names);
    }

    @Override
    public void close() {
        locks.close();
        store.close();
    }
}
