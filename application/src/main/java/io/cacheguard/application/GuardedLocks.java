package io.cacheguard.application;

import com.google.common.collect.Maps;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** A lock provider behind a timeout and a breaker. A lock that is granted too late is released. */
record GuardedLocks(LockProvider locks, Breaker breaker) implements LockProvider {

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        return breaker.call(() -> locks.tryLock(names), late -> late.values().forEach(HeldLock::release))
                .thenApply(granted -> Maps.transformValues(granted, lock -> new Held(lock, breaker)));
    }

    @Override
    public Duration headStart() {
        return locks.headStart();
    }

    @Override
    public void close() {
        locks.close();
    }

    private record Held(HeldLock lock, Breaker breaker) implements HeldLock {

        @Override
        public CompletionStage<Void> release() {
            return breaker.insist(lock::release);
        }

        @Override
        public CompletionStage<Void> lost() {
            return lock.lost();
        }
    }
}
