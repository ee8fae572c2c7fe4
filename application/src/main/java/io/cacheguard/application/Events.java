package io.cacheguard.application;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes events to the listeners, so that none of them can break a call. */
final class Events {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);

    private final CacheListener[] listeners;
    private final AtomicBoolean failureLogged = new AtomicBoolean();

    Events(List<CacheListener> listeners) {
        this.listeners = listeners.toArray(CacheListener[]::new);
    }

    boolean heard() {
        return listeners.length > 0;
    }

    void publish(CacheEvent event) {
        for (CacheListener listener : listeners) {
            try {
                listener.on(event);
            } catch (RuntimeException | LinkageError | AssertionError e) {
                if (!failureLogged.getAndSet(true)) {
                    LOG.warn("A cache listener failed on {}. Later failures are not logged.", event, e);
                }
            }
        }
    }
}
