package io.cacheguard.domain;

import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A loader that holds no thread while the origin works, if the read is asynchronous too. */
@FunctionalInterface
@SuppressWarnings("FunctionalInterfaceMethodChanged") // Both methods give the same values.
public interface AsyncLoader<K, V> extends Loader<K, V> {

    /** Begins the load. It counts against the origin limit until the stage ends. */
    CompletionStage<Optional<V>> loadAsync(K key) throws Exception;

    @Override
    default Optional<V> load(K key) throws Exception {
        return loadAsync(key).toCompletableFuture().get();
    }
}
