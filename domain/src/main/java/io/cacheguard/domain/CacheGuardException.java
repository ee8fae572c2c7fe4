package io.cacheguard.domain;

import org.jspecify.annotations.Nullable;

/** The parent of every failure that CacheGuard reports. */
public abstract class CacheGuardException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    protected CacheGuardException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
