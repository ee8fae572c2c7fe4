package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Tells the other nodes of one cache's writes. Each stage ends when its write is finished, or at once inside a transaction.
 * It works on a closed node too, for as long as its adapters do: the origin has been written either way.
 */
record Writer<V>(Node node, String cache, Puts<V> puts) {

    /** An interrupt does not cut this wait short, since the promise of a write rests on it. */
    static void finish(CompletionStage<?> write) {
        write.toCompletableFuture().join();
    }

    CompletionStage<?> invalidate(Collection<CacheKey> keys) {
        List<String> texts = keys.stream().map(CacheKey::text).toList();
        return texts.isEmpty()
                ? completedFuture(null)
                : node.transactions.write(new Invalidation(cache, texts), Optional.empty());
    }

    CompletionStage<?> clear() {
        return node.transactions.write(Invalidation.ofAll(cache), Optional.empty());
    }

    /** @param before how old the writer's data was when its write began */
    CompletionStage<?> put(CacheKey key, Optional<V> value, DataAge before) {
        return node.transactions.write(
                new Invalidation(cache, List.of(key.text())), puts.prepare(key, value, before.begun()));
    }

    /** Whatever goes wrong ends in an invalidation, in case the value was a write's after all. */
    CompletionStage<?> fill(CacheKey key, Optional<V> value, DataAge before) {
        if (node.transactions.current() != null) {
            return put(key, value, before);
        }
        return puts.fillAfterMiss(key, value, before.begun())
                .exceptionally(storeFailure -> false)
                .thenCompose(settled -> (settled ? completedFuture(null) : invalidate(List.of(key))).thenRun(() -> {}));
    }
}
