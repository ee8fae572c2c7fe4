package io.cacheguard.domain.roster;

/**
 * A place in a roster's log.
 *
 * @param roster the roster's id: the time at which it began, which is above 0
 * @param number of an announcement, from 1; 0 is before the first
 */
public record Position(long roster, long number) {

    /** In no roster. */
    public static final Position NONE = new Position(0, 0);

    /** Tells whether this is the other position, or a later one in the same log. */
    public boolean reaches(Position other) {
        return roster == other.roster && number >= other.number;
    }

    public Position next() {
        return new Position(roster, number + 1);
    }
}
