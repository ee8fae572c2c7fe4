package io.cacheguard.domain.store;

/** A listener's registration. */
@FunctionalInterface
public interface Subscription {

    void cancel();
}
