package io.cacheguard.system.chaos;

/**
 * A change that the database has committed, by its own journal.
 *
 * @param write the number of the write
 * @param at when the row was changed, in microseconds of the run
 */
record Commit(long key, long write, long at) {

    boolean deletes() {
        return write == Operation.deletionOf(key);
    }

    @Override
    public String toString() {
        return at + " COMMIT keys=[" + key + "] values=[" + write + "]";
    }
}
