package io.cacheguard.system.chaos;

import java.util.Locale;

/** How Redis is deployed. */
enum Topology {
    STANDALONE,
    SENTINEL,
    CLUSTER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
