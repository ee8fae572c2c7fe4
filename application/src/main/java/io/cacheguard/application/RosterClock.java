package io.cacheguard.application;

/**
 * The roster's clock as one renewal showed it. The roster read it at some moment between the two local times, so each
 * conversion picks the end that errs on the safe side. No wall clocks are compared.
 */
record RosterClock(long micros, long sentAt, long receivedAt) {

    /** Returns a time on the roster's clock that is no later than the local time. */
    long microsAt(long nanos) {
        return micros + Math.floorDiv(nanos - receivedAt, 1000);
    }

    /** Returns a clock that also knows that the roster's had reached the time by the local one. */
    RosterClock atLeast(long seen, long nanos) {
        return seen <= microsAt(nanos)
                ? this
                : new RosterClock(micros, sentAt, Math.max(sentAt, nanos - (seen - micros) * 1000));
    }

    long millisAt(long nanos) {
        return Math.floorDiv(microsAt(nanos), 1000);
    }

    /** Returns a time on the roster's clock that is no earlier than the local time. */
    long latestMillisAt(long nanos) {
        return Math.floorDiv(micros + (nanos - sentAt) / 1000, 1000);
    }

    /** Returns a local time that is no later than the time on the roster's clock. */
    long nanosAt(long millis) {
        return sentAt + (millis * 1000 - micros) * 1000;
    }
}
