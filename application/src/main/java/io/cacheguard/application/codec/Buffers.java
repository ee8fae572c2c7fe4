package io.cacheguard.application.codec;

import java.util.concurrent.atomic.AtomicReferenceArray;
import tools.jackson.core.util.BufferRecycler;
import tools.jackson.core.util.RecyclerPool;

/**
 * Jackson's buffers, in a few places that threads pick by their identity. Of Jackson's own pools, the shared ones make
 * all threads meet at one queue, and the thread-local one gives each virtual thread new buffers.
 */
@SuppressWarnings("serial") // Jackson's extension points are Serializable; this one never is serialized.
final class Buffers implements RecyclerPool<BufferRecycler> {

    private static final int PLACES =
            Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors());

    /** Keeps each place on a cache line of its own. */
    private static final int SPACING = 16;

    private final AtomicReferenceArray<BufferRecycler> idle = new AtomicReferenceArray<>(PLACES * SPACING);

    @Override
    public BufferRecycler acquirePooled() {
        BufferRecycler buffers = idle.getAndSet(place(), null);
        return buffers != null ? buffers : new BufferRecycler();
    }

    @Override
    public void releasePooled(BufferRecycler buffers) {
        idle.setRelease(place(), buffers);
    }

    private static int place() {
        return (System.identityHashCode(Thread.currentThread()) & (PLACES - 1)) * SPACING;
    }
}
