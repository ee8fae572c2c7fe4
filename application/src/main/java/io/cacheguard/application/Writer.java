package io.cacheguard.application;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Tells the other nodes of one cache's writes. Each stage ends when its write is finished, or at once inside a transaction.
 * It works on a closed node too, for as long as its adapters do: the origin has been written either way.
 */
record Writer<K, V>(Node node, CacheSpec<K, V> spec, Puts<V> puts) {

    /** An interrupt does not cut this wait short, since the promise of a write rests on it. */
    static void finish(CompletionStage<?> write) {
        write.toCompletableFuture().join();
    }

    CompletionStage<?> invalidate(Collection<? extends K> keys) {
        List<String> texts = keys.stream().map(key -> spec.identify(key).text()).toList();
        return texts.isEmpty()
                ? completedFuture(null)
                : node.transactions.write(new Invalidation(spec.name(), texts), Optional.empty());
    }

    CompletionStage<?> clear() {
        return node.transactions.write(Invalidation.ofAll(spec.name()), Optional.empty());
    }

    /** @param before how old the writer's data was when its write began */
    CompletionStage<?> put(K key, V value, DataAge before) {
        CacheKey id = spec.identify(key);
        requireNonNull(value, "A value must not be null; after a deletion, call invalidate");
        return node.transactions.write(
                new Invalidation(spec.name(), List.of(id.text())), puts.prepare(id, value, before.begun()));
    }

    V write(K key, Supplier<? extends V> write) {
        // A bad key is refused before anything is written.
        spec.identify(key);
        DataAge before = node.transactions.dataAge();
        V value;
        try {
            value = requireNonNull(write.get(), "The write returned null; after a deletion, call invalidate");
        } catch (Throwable failure) {
            try {
                finish(invalidate(List.of(key)));
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        finish(put(key, value, before));
        return value;
    }
}
