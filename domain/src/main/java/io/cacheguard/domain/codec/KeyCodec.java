package io.cacheguard.domain.codec;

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
}
