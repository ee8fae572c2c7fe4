package io.cacheguard.spring.cache;

/** The application has set something up for Spring's cache that the guard could only ignore. */
final class TakeoverRefusedException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    TakeoverRefusedException(String what, String reason) {
        super(
                "CacheGuard cannot take over %s: %s. Remove that, or set cacheguard.rollout=off to keep Spring's Redis cache."
                        .formatted(what, reason));
    }
}
