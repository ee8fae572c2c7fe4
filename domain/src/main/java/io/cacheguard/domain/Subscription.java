package io.cacheguard.domain;

/** A listener's registration. */
@FunctionalInterface
public interface Subscription {

    void cancel();
}
