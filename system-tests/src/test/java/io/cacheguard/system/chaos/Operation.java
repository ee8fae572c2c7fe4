package io.cacheguard.system.chaos;

import java.util.Arrays;

/**
 * One request, as its client saw it. Times are microseconds of the run.
 *
 * <p>A shop's value is the number of the write that named it, which no other write has, or {@link #ABSENT}.
 *
 * @param keys the ids that were asked for; a create that was not acknowledged has none
 * @param values what a read got for each key, or the one number of a write
 * @param note where the answer came from, or why there was none
 */
@SuppressWarnings("ArrayRecordComponent") // Millions are kept, and none is compared.
record Operation(Kind kind, int node, long start, long end, Outcome outcome, long[] keys, long[] values, String note) {

    static final long ABSENT = 0;

    enum Kind {
        READ,
        CREATE,
        UPDATE,
        DELETE
    }

    enum Outcome {
        /** A read was answered, or a write acknowledged. */
        OK,
        /** A write found no such shop, and so changed nothing. */
        REFUSED,
        /** An error or no reply. A write may have been committed, or may yet be. */
        UNKNOWN
    }

    /** Returns the number of the write that deletes the shop. A deletion stores nothing that could carry another. */
    static long deletionOf(long key) {
        return -key;
    }

    boolean isWrite() {
        return kind != Kind.READ;
    }

    boolean isOk() {
        return outcome == Outcome.OK;
    }

    boolean isHit() {
        return isOk() && note.contains("hit");
    }

    @Override
    public String toString() {
        return start + " " + end + " node-" + node + " " + kind + " " + outcome + " keys=" + Arrays.toString(keys)
                + " values=" + Arrays.toString(values) + " " + note;
    }
}
