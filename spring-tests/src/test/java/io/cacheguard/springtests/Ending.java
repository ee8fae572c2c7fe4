package io.cacheguard.springtests;

/** How a transaction ends. */
enum Ending {
    COMMIT,
    ROLLBACK
}
