package io.cacheguard.application;

/**
 * What the read path needs to know of a caller.
 *
 * @param arrival the {@linkplain Flights#arrival number} of the last flight made before the call
 * @param inTransaction whether its loads see a transaction's data, which is for nobody else
 * @param impatient whether it has stopped waiting for other nodes
 */
record Reader(long arrival, boolean inTransaction, boolean impatient) {}
