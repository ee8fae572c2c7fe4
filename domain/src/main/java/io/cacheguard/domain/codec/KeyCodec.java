package io.cacheguard.domain.codec;

/** Turns keys into text: the same text for equal keys, on every node, and different texts for different keys. */
@FunctionalInterface
public interface KeyCodec<K> {

    String encode(K key);
}
