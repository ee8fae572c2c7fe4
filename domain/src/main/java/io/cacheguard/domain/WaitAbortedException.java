package io.cacheguard.domain;

/** A read gave up before it had an answer. */
public final class WaitAbortedException extends CacheGuardException {

    private static final long serialVersionUID = 1L;

    /** Why the read gave up. */
    public enum Reason {
        TIMED_OUT("it waited for another caller's load for longer than maxWait"),
        /** The thread's interrupt flag is still set. */
        INTERRUPTED("its thread was interrupted"),
        CLOSED("the guard is closed"),
        CYCLE("a loader reads the key that it is loading, directly or through other keys");

        private final String explanation;

        Reason(String explanation) {
            this.explanation = explanation;
        }
    }

    private final Reason reason;

    public WaitAbortedException(String cache, Reason reason) {
        super("A call to cache '%s' gave up: %s".formatted(cache, reason.explanation), null);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
