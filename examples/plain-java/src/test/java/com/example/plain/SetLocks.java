package com.example.plain;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** An adapter of one's own, whose backend is a concurrent set of the names that are taken. */
record SetLocks(Set<String> taken) implements LockProvider {

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        return completedFuture(names.stream().filter(taken::add).collect(Collectors.toMap(name -> name, this::held)));
    }

    private HeldLock held(String name) {
        AtomicBoolean released = new AtomicBoolean();
        return new HeldLock() {
            @Override
            public CompletionStage<Void> release() {
                if (!released.getAndSet(true)) {
                    taken.remove(name);
                }
                return completedFuture(null);
            }

            @Override
            public CompletionStage<Void> lost() {
                return new CompletableFuture<>();
            }
        };
    }

    @Override
    public void close() {
        taken.clear();
    }
}
