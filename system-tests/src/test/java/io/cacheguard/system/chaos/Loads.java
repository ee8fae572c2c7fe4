package io.cacheguard.system.chaos;

/** The database was running so many loads of one node at one instant, in microseconds of the run. */
record Loads(long at, int node, int count) {

    @Override
    public String toString() {
        return at + " node-" + node + " LOADS " + count;
    }
}
