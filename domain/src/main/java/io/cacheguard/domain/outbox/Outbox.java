package io.cacheguard.domain.outbox;

import io.cacheguard.domain.BackendException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * One namespace's undelivered invalidations, as rows in the origin's database, and its <em>stamp</em>: the time, on the
 * database's clock, until which some node may trust the store.
 *
 * <p>Only {@link #append} blocks or throws. The other methods use a connection that the application's own work cannot
 * starve, see all that was committed before they were called, and fail their stage with a {@link BackendException}.
 */
public interface Outbox extends AutoCloseable {

    /**
     * Writes the invalidation inside the calling thread's transaction, and returns the ids of its rows. If that
     * transaction is not on this outbox's database, it writes nothing and returns none.
     */
    List<String> append(Invalidation invalidation);

    /** Writes and commits the invalidations, and gives the ids of their rows. */
    CompletionStage<List<String>> add(List<Invalidation> invalidations);

    /** Gives the committed rows by id, or any {@code limit} of them. A row that cannot be read stands for all keys. */
    CompletionStage<Map<String, Invalidation>> pending(int limit);

    /** Removes those of the rows that are still there. */
    CompletionStage<Void> remove(Collection<String> ids);

    /** Makes the stamp last at least this long from now. It is never shortened. */
    CompletionStage<Void> stamp(Duration duration);

    /** Tells whether some node may be trusting the store without these rows: one of them is there, and the stamp lasts. */
    CompletionStage<Boolean> awaited(Collection<String> ids);

    /** Stops all threads. Closing twice is harmless. */
    @Override
    void close();
}
