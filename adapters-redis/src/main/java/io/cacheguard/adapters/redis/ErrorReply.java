package io.cacheguard.adapters.redis;

import java.util.Objects;
import java.util.stream.Stream;

/** The error replies that the store acts on. Client libraries give them only as text, some of them inside other text. */
enum ErrorReply {
    CLUSTERDOWN,
    CROSSSLOT,
    MOVED,
    NOSCRIPT,
    READONLY,
    TRYAGAIN;

    private static final int MAX_CAUSES = 10;

    /** Tells whether a command over two slots failed because the server is a node of a cluster. */
    static boolean showsShards(Throwable failure) {
        return CROSSSLOT.caused(failure) || CLUSTERDOWN.caused(failure) || MOVED.caused(failure);
    }

    boolean caused(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(name()));
    }
}
