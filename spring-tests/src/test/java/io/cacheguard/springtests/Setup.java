package io.cacheguard.springtests;

/** Which of a scenario's two nodes have the starter. */
enum Setup {
    SPRING(false, false),
    STARTER(true, true),
    STARTER_FIRST(true, false),
    STARTER_SECOND(false, true);

    final boolean firstHasStarter;
    final boolean secondHasStarter;

    Setup(boolean firstHasStarter, boolean secondHasStarter) {
        this.firstHasStarter = firstHasStarter;
        this.secondHasStarter = secondHasStarter;
    }
}
