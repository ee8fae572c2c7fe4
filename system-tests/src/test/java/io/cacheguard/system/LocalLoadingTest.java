package io.cacheguard.system;

import static java.util.stream.Collectors.toMap;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;

/** Nodes that share one in-process store and lock. */
final class LocalLoadingTest extends LoadingContract {

    @AutoClose
    private final LocalStore store = new LocalStore();

    @AutoClose
    private final WatchedLocks locks = new WatchedLocks();

    @Override
    Adapters adapters(Duration holdTime) {
        return Adapters.shared(store, locks);
    }

    @Override
    int locksHeld() {
        return locks.held.size();
    }

    /** There is no server to ask which locks are held. */
    private static final class WatchedLocks implements LockProvider {

        final Set<HeldLock> held = ConcurrentHashMap.newKeySet();
        private final LocalLocks locks = new LocalLocks();

        @Override
        public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
            return locks.tryLock(names)
                    .thenApply(granted -> granted.entrySet().stream()
                            .collect(toMap(Map.Entry::getKey, entry -> watched(entry.getValue()))));
        }

        @Override
        public void close() {
            locks.close();
        }

        private HeldLock watched(HeldLock lock) {
            held.add(lock);
            return new HeldLock() {
                @Override
                public CompletionStage<Void> release() {
                    held.remove(lock);
                    return lock.release();
                }

                @Override
                public CompletionStage<Void> lost() {
                    return lock.lost();
                }
            };
        }
    }
}
