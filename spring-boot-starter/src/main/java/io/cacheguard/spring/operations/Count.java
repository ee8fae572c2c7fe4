package io.cacheguard.spring.operations;

/** What is counted for each cache, besides its answers. */
enum Count {
    LOADS,
    FAILED_LOADS,
    LOAD_NANOS,
    SHED_LOADS,
    OVERDUE_LOADS,
    LOCK_WAITS,
    LOST_LOCKS,
    FILLS,
    REFUSED_FILLS,
    REFUSED_VALUES,
    DELIVERED_INVALIDATIONS,
    UNDELIVERED_INVALIDATIONS,
    FILTER_BUILDS,
    AUDIT_CHECKS,
    AUDIT_MISMATCHES
}
