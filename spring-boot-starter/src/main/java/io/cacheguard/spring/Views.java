package io.cacheguard.spring;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows how old the data in a bound resource can be. Nothing tells when a resource is bound, so it dates from the start
 * of the transaction or request around it, unless it is <em>pinned</em> to another time: because it was there before
 * that scope, or has been seen blank.
 */
final class Views {

    /** An entry lasts as long as its resource, which an asynchronous request hands from thread to thread. */
    private final Map<Object, Start> pinned = Collections.synchronizedMap(new WeakHashMap<>());

    Start startOf(BoundResource resource, Start scope, Start now) {
        return seenBlank(resource, now) ? now : pinned.getOrDefault(resource.identity(), scope);
    }

    /** Keeps the resource from being taken for a part of the scope that is about to begin. */
    void pin(BoundResource resource, Start scope, Start now) {
        if (!seenBlank(resource, now)) {
            pinned.putIfAbsent(resource.identity(), scope);
        }
    }

    /** For a resource that may come to hold uncommitted data. It lasts until the resource is seen blank. */
    void distrust(BoundResource resource) {
        pinned.put(resource.identity(), Start.UNKNOWN);
    }

    /** Inside a transaction it does not count, since what the resource reads next is as old as that transaction. */
    private boolean seenBlank(BoundResource resource, Start now) {
        if (TransactionSynchronizationManager.isActualTransactionActive() || !resource.isBlank()) {
            return false;
        }
        pinned.put(resource.identity(), now);
        return true;
    }
}
