package io.cacheguard.adapters.jpa;

import org.jspecify.annotations.Nullable;

/** The database answers, but cannot hold the outbox until somebody changes it. */
final class UnfitDatabaseException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    UnfitDatabaseException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
