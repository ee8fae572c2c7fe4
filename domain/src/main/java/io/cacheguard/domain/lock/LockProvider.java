package io.cacheguard.domain.lock;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.store.HeadStart;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Grants named locks to one holder at a time, across all nodes that share its backend and namespace.
 *
 * <p>A lock only saves work. Any lock can be lost during a pause, so no result depends on holding one.
 *
 * <p>No method blocks or throws: contention is a name missing from the result, and a fault of the backend fails the
 * stage with a {@link BackendException}. Stages may complete on an I/O thread, so their dependants must not block.
 */
public interface LockProvider extends AutoCloseable {

    /** How long the lock of a node that died stays taken, unless an adapter is told otherwise. */
    Duration DEFAULT_HOLD_TIME = Duration.ofSeconds(4);

    /**
     * Tries each name once, without waiting for its holder, and gives the locks that it got. Locks are not reentrant and
     * belong to no thread. They are renewed until released. If the stage fails, none of them outlives one hold time.
     *
     * @param names distinct names, of any length and any characters
     */
    CompletionStage<Map<String, HeldLock>> tryLock(List<String> names);

    /**
     * Returns for how long a ticket's {@link HeadStart} may stand in for one of these locks; zero if every load is to take one.
     */
    default Duration headStart() {
        return Duration.ZERO;
    }

    /** Stops all renewals and threads; no lock that is still held outlives one hold time. Closing twice is harmless. */
    @Override
    void close();
}
