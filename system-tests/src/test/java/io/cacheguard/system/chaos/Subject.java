package io.cacheguard.system.chaos;

/** What serves the shop API. */
enum Subject {
    CACHEGUARD,
    RECIPE
}
