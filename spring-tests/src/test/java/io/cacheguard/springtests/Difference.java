package io.cacheguard.springtests;

import java.util.Locale;

/** Every way in which the starter is meant to differ from Spring's own Redis cache. Any other difference is a fault. */
enum Difference {
    ONE_LOAD("Callers on all nodes share one run of the method; a caller waits 4 s at most, and then runs it too."),
    OVERTAKEN_LOAD("A result is not cached if its key was written while the method ran."),
    REPEATED_EVICTION(
            "An eviction is repeated when its transaction ends, and a beforeInvocation one after its method."),
    TRANSACTIONAL_PUT(
            "What a writing transaction puts or loads serves annotated reads from its commit on, and nobody after a rollback."),
    OVERLAPPING_PUTS(
            "After two puts overlap, an annotated read runs the method; a put that an eviction overlaps is dropped."),
    LOOK_ALIKE_KEYS("Keys that print alike but are not equal share puts and evictions, but not a loaded value."),
    SHORTER_TTL(
            "A loaded value expires up to 10% early and a loaded null within a minute, and a busy key is reloaded early."),
    REDIS_OUTAGE("While Redis is down, methods run, 32 at most at once, and evictions return and are delivered later."),
    UNSERIALIZABLE_VALUE("A value that Java serialization cannot write is cached."),
    UNPRINTABLE_KEY("A key that Spring cannot print, or prints with an identity hash, is cached by its fields."),
    UNWRITABLE_RESULT("A result that nothing can write, or a null where nulls are off, is returned uncached."),
    UNREADABLE_ENTRY("Bytes that cannot be read, or that give the wrong type, are a miss for an annotated read."),
    CALLERS_CONTEXT(
            "An asynchronous method starts, and its eviction's key is computed, with its caller's thread context."),
    UNWRAPPED_EXCEPTION(
            "An exception that an asynchronous method throws before it returns reaches the caller unwrapped."),
    ASYNC_ON_JEDIS("Asynchronous methods are cached on Jedis too."),
    COMPLETED_WRITES("A put, eviction or clear has reached Redis when its call returns."),
    EVICTION_AT_SHUTDOWN("An eviction is delivered even while the application context closes."),
    NEAR_COPIES("Where near-size is set, a write by a client without the starter shows up to near-ttl late.");

    private final String sentence;

    Difference(String sentence) {
        this.sentence = sentence;
    }

    /** Returns the name that the documentation uses, such as {@code one-load}. */
    String documentedName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String sentence() {
        return sentence;
    }
}
