package io.cacheguard.application;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the read path needs to know of a caller.
 *
 * @param arrival the {@linkplain Flights#arrival number} of the last flight made before the call
 * @param dataAge asked anew for each look, since one load can leave data behind for the next, as in a persistence context
 * @param writing its transaction, if that may show it what nobody else may see yet
 * @param background whether nobody wants the answers, only the entries
 */
record Reader(
        long arrival, Supplier<DataAge> dataAge, @Nullable UnitOfWork writing, boolean background, Caller caller) {}
