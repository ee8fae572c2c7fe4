package io.cacheguard.domain.codec;

import java.util.List;

/** Turns keys into text: the same text for equal keys, on every node, and different texts for different keys. */
@FunctionalInterface
public interface KeyCodec<K> {

    String encode(K key);

    /**
     * Describes what the text means. An entry is read only under the description that it was stored with, so it must
     * change whenever an older deployment's text could stand for another key.
     */
    default String schema() {
        return "";
    }

    /** Returns the keys that an operator may mean by some text, the likeliest first, or none if it cannot tell. */
    default List<K> parse(String typed) {
        return List.of();
    }
}
