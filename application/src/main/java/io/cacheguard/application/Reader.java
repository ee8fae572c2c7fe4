package io.cacheguard.application;

import org.jspecify.annotations.Nullable;

/**
 * What the read path needs to know of a caller.
 *
 * @param arrival the {@linkplain Flights#arrival number} of the last flight made before the call
 * @param writing its transaction, if that may show it what nobody else may see yet
 * @param background whether nobody wants the answers, only the entries
 */
record Reader(long arrival, DataAge data, @Nullable UnitOfWork writing, boolean background, Caller caller) {}
