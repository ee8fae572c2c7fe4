package io.cacheguard.application;

import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;

/** How a flight ended, as its waiters see it. */
sealed interface Outcome {

    /** There is an entry, from which each waiter makes its own value. */
    record Found(Entry entry) implements Outcome {}

    /** The loader threw. */
    record Failed(Throwable cause) implements Outcome {}

    /** The origin limit refused the load. */
    record Shed(OverloadedException refusal) implements Outcome {}

    /** The waiter gives up. */
    record Aborted(WaitAbortedException.Reason reason) implements Outcome {}

    /** The flight has nothing to give. */
    enum Empty implements Outcome {
        /** The waiters look again, and one of them may lead the next flight. */
        LOOK_AGAIN,
        /** Each waiter loads for itself, as when the value cannot be copied. */
        LOAD_ALONE
    }
}
