package io.cacheguard.domain.roster;

import io.cacheguard.domain.BackendException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * One node's access to the roster that all nodes of a store share. The roster holds their leases, a capped log of
 * announcements, each cache's epoch and the marks.
 *
 * <p>It is lost whole or not at all. Whenever it is missing, or the store may have gone back in time, a new one begins:
 * with a new id, which is also the epoch of every cache and the mark of every key. Times are microseconds on its clock.
 *
 * <p>Each operation is atomic per item and gives its results in the order of its arguments. No method blocks or throws: a
 * fault fails the stage with a {@link BackendException}.
 */
public interface Roster {

    /** How many announcements the log keeps. */
    int LOG_SIZE = 1024;

    /** How many marks there are. Keys whose hashes are equal modulo this share one. */
    int MARKS = 16_384;

    /** Returns this node's name: unique, and without white space. */
    String node();

    /**
     * Makes this node's lease last this long from now, notes how far it has got, and tells it what it has missed.
     *
     * @param lease zero to only ask, which changes nothing
     */
    CompletionStage<Renewal> renew(Duration lease, Position applied);

    /** Ends this node's lease and its listening. */
    CompletionStage<Void> leave();

    /** Moves the mark of each key hash to now, and always past where it was. */
    CompletionStage<List<Marking>> mark(List<Long> keys);

    /** Gives the mark of each key hash. */
    CompletionStage<List<Long>> readMarks(List<Long> keys);

    /** Numbers and logs the notices, and sends them to every node, this one too. A clear starts a new epoch. */
    CompletionStage<List<Announced>> announce(List<Notice> notices);

    /** Tells a writer that this node has applied every announcement up to the position. The message may be lost. */
    void acknowledge(String writer, Position applied);

    /** Returns a quicker way to invalidate, if there is one. */
    default Optional<Invalidator> invalidator() {
        return Optional.empty();
    }
}
