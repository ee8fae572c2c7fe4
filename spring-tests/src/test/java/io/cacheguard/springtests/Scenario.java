package io.cacheguard.springtests;

/** Application code that runs once in each {@link Setup}. */
@FunctionalInterface
interface Scenario {
    void play(Run run) throws Exception;
}
