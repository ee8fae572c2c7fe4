package io.cacheguard.domain.codec;

/** Turns the values of one type into bytes and back. Safe for use by any number of threads. */
public interface ValueCodec<V> {

    /**
     * Describes the format and the shape of the type. An entry is decoded only by a codec with the same description, so
     * it must change whenever older bytes could be misread.
     */
    String schema();

    /**
     * Returns bytes from which {@link #decode} makes an equal value. If there are none, it throws any exception that
     * gives the reason; the value then reaches its caller without being cached.
     */
    byte[] encode(V value);

    /**
     * Returns a new value from the bytes between {@code offset} and {@code offset + length}, which it neither changes
     * nor trusts. Any exception makes the entry a miss.
     */
    V decode(byte[] bytes, int offset, int length);

    /**
     * Tells whether this deployment could have written the bytes, as far as a glance shows. If not, the entry is a miss
     * but stays in the store, so that two deployments do not keep reloading over each other. It runs on an I/O thread
     * for every hit in the store, so it must be very cheap and never throw.
     */
    default boolean recognizes(byte[] bytes, int offset, int length) {
        return true;
    }
}
