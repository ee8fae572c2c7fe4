package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.PendingWrite;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * One write, from its start.
 *
 * @param before how old the writer's data was then
 */
record Write<K, V>(Writer<V> writer, Keys<K> keys, DataAge before) implements PendingWrite<K, V> {

    @Override
    public CompletionStage<?> put(K key, Optional<V> value) {
        return writer.put(keys.identify(key), value, before);
    }

    @Override
    public CompletionStage<?> fill(K key, Optional<V> value) {
        return writer.fill(keys.identify(key), value, before);
    }

    @Override
    public CompletionStage<?> invalidateAll(Collection<? extends K> written) {
        return writer.invalidate(written.stream().map(keys::identify).toList());
    }

    @Override
    public CompletionStage<?> clear() {
        return writer.clear();
    }

    /** Runs the write, and puts its result. If it throws, the key is invalidated all the same. */
    V run(K key, Supplier<? extends V> write) {
        // A bad key is refused before anything is written.
        CacheKey id = keys.identify(key);
        V value;
        try {
            value = requireNonNull(write.get(), "The write returned null; after a deletion, call invalidate");
        } catch (Throwable failure) {
            try {
                Writer.finish(writer.invalidate(List.of(id)));
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        Writer.finish(writer.put(id, Optional.of(value), before));
        return value;
    }
}
