package io.cacheguard.spring.cache;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The step of a rolling move from Spring's Redis cache. Instances that are one step apart may run side by side. */
public enum Rollout {
    /** Spring's Redis cache is left alone. */
    OFF,
    /** Spring's entries are served, and writes also invalidate the guard's. */
    PREPARE,
    /** The guard's entries are served, and writes also evict Spring's. */
    SWITCH,
    /** Only the guard's entries are used. */
    DONE;

    static Rollout of(Environment environment) {
        return Binder.get(environment).bind("cacheguard.rollout", Rollout.class).orElse(DONE);
    }
}
