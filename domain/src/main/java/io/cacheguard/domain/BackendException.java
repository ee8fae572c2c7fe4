package io.cacheguard.domain;

/** A store or lock backend has failed, or has not answered in time. Adapters report it; reads carry on without them. */
public final class BackendException extends CacheGuardException {

    private static final long serialVersionUID = 1L;

    public BackendException(String message) {
        super(message, null);
    }

    public BackendException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
    }
}
