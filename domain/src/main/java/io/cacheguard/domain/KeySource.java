package io.cacheguard.domain;

import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Streams keys from the origin. It is called in the background, outside any transaction. */
@FunctionalInterface
public interface KeySource<K> {

    /** Passes on every key that was committed before this call began, and stops if the consumer throws. */
    void forEachKey(Consumer<? super K> consumer) throws Exception;

    /** Returns a source of these keys. */
    static <K> KeySource<K> of(Collection<? extends K> keys) {
        return List.<K>copyOf(keys)::forEach;
    }
}
