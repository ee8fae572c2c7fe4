package io.cacheguard.domain;

import java.time.Duration;

/** A load was shed to protect the origin, which never saw it. */
public final class OverloadedException extends CacheGuardException {

    private static final long serialVersionUID = 1L;

    private final Duration retryAfter;

    public OverloadedException(String cache, String reason, Duration retryAfter) {
        super("A load of cache '%s' was shed: %s".formatted(cache, reason), null);
        this.retryAfter = retryAfter;
    }

    /** Returns about how long to wait before trying again. */
    public Duration retryAfter() {
        return retryAfter;
    }
}
