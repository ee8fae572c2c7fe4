package io.cacheguard.domain;

/** The load that a read ran or waited for has failed. The cause is what the loader threw. */
public final class LoadFailedException extends CacheGuardException {

    private static final long serialVersionUID = 1L;

    public LoadFailedException(String cache, Throwable cause) {
        super("A load of cache '%s' failed: %s".formatted(cache, cause), cause);
    }
}
