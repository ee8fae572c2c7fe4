package io.cacheguard.adapters.local;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Locks within one process. A name takes memory only while it is held, and a lock is never lost. */
public final class LocalLocks implements LockProvider {

    private final Map<String, HeldLock> held = new ConcurrentHashMap<>();

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        Map<String, HeldLock> granted = new HashMap<>();
        for (String name : names) {
            HeldLock lock = new Held(name);
            if (held.putIfAbsent(name, lock) == null) {
                granted.put(name, lock);
            }
        }
        return completedFuture(granted);
    }

    @Override
    public void close() {
        held.clear();
    }

    int heldCount() {
        return held.size();
    }

    private final class Held implements HeldLock {

        private final String name;

        Held(String name) {
            this.name = name;
        }

        @Override
        public CompletionStage<Void> release() {
            held.remove(name, this);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<Void> lost() {
            return new CompletableFuture<>();
        }
    }
}
