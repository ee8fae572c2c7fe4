package io.cacheguard.domain.lock;

import java.util.concurrent.CompletionStage;

/** A lock that a {@link LockProvider} has granted. No method blocks or throws. */
public interface HeldLock {

    /**
     * Stops renewing the lock and frees it, unless somebody else holds it by now. Any thread may call this, any number
     * of times. If the stage fails, the lock frees itself within one hold time.
     */
    CompletionStage<Void> release();

    /** Completes if, before its release, the lock is found to have expired or can no longer be vouched for. */
    CompletionStage<Void> lost();
}
