package io.cacheguard.spring.async;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does the writes of event loops, which must not wait for Redis, in their order. Later calls on this node wait for them instead. */
public final class BackgroundWrites {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWrites.class);
    private static final int MAX_WAITING = 100_000;
    private static final ScopedValue<Boolean> INSIDE = ScopedValue.newInstance();

    private final AtomicInteger waiting = new AtomicInteger();
    private volatile CompletableFuture<?> last = completedFuture(null);

    /** Runs the write on this thread, unless that is an event loop which Spring's own writer would not have held up either. */
    public void run(boolean springWouldWait, Runnable write) {
        if (springWouldWait || !CallerThread.isEventLoop() || waiting.get() >= MAX_WAITING) {
            await();
            write.run();
        } else {
            submit(write);
        }
    }

    public synchronized void submit(Runnable write) {
        waiting.incrementAndGet();
        last = last.thenRunAsync(() -> ScopedValue.where(INSIDE, true).run(write), CallerThread.NOBODYS)
                .handle((_, failure) -> {
                    if (failure != null) {
                        LOG.warn("A write to a cache has failed", failure);
                    }
                    return waiting.decrementAndGet();
                });
    }

    /** Waits for the writes that were handed over before now. */
    public void await() {
        CompletableFuture<?> earlier = last;
        if (!earlier.isDone() && !INSIDE.isBound()) {
            earlier.join();
        }
    }
}
