package io.cacheguard.adapters.jpa;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * The outbox in the tables {@code cacheguard_outbox} and {@code cacheguard_stamp} of an H2, PostgreSQL, MySQL or MariaDB
 * database. The class-path resources {@code io/cacheguard/adapters/jpa/outbox-h2.sql}, {@code outbox-postgresql.sql} and
 * {@code outbox-mysql.sql} create them. It needs neither JPA nor Hibernate.
 */
public final class JdbcOutbox implements Outbox {

    private static final int OPENING_SECONDS = 10;

    private final DataSource transactional;
    private final String namespace;
    private final Upkeep upkeep;
    private final MergedCalls<OutboxRow, @Nullable Void> additions;
    private final MergedCalls<String, @Nullable Void> removals;
    private final MergedCalls<String, Set<String>> polls;

    private JdbcOutbox(DataSource transactional, String namespace, Upkeep upkeep) {
        this.transactional = transactional;
        this.namespace = namespace;
        this.upkeep = upkeep;
        this.additions = new MergedCalls<>(upkeep, withoutResult(OutboxTables::insert));
        this.removals = new MergedCalls<>(upkeep, withoutResult(OutboxTables::remove));
        this.polls = new MergedCalls<>(upkeep, OutboxTables::awaited);
    }

    /**
     * Opens the outbox, after waiting up to 10 s to see its tables. A database that is out of reach is no error: the
     * tables are looked for again once it answers. Closing the outbox closes neither data source.
     *
     * @param transactional what the application's Spring transactions run on, in which {@link #append} writes
     * @param upkeep the same database, for everything else. One connection is used at a time. It should be a pool of its
     *     own, since writers keep their connections while they wait for the outbox.
     * @throws IllegalStateException if a table is missing, or the database is of another kind
     */
    public static JdbcOutbox open(DataSource transactional, DataSource upkeep, String namespace) {
        String name = Settings.name("namespace", namespace);
        JdbcOutbox outbox = new JdbcOutbox(transactional, name, new Upkeep(upkeep, name));
        Throwable failure = outbox.upkeep
                .submit(tables -> true)
                .orTimeout(OPENING_SECONDS, SECONDS)
                .handle((found, thrown) -> thrown)
                .join();
        if (failure != null && failure.getCause() instanceof UnfitDatabaseException unfit) {
            outbox.close();
            throw new IllegalStateException(unfit.getMessage(), unfit.getCause());
        }
        return outbox;
    }

    /** {@inheritDoc} Nor does it write in a read-only transaction, which the database would abort. */
    @Override
    public List<String> append(Invalidation invalidation) {
        return JdbcTransactions.writingOn(transactional)
                .map(bound -> insert(bound, OutboxRow.split(invalidation)))
                .orElse(List.of());
    }

    @Override
    public CompletionStage<List<String>> add(List<Invalidation> invalidations) {
        List<OutboxRow> rows = invalidations.stream()
                .flatMap(invalidation -> OutboxRow.split(invalidation).stream())
                .toList();
        return additions.submit(rows).thenApply(done -> OutboxRow.ids(rows));
    }

    @Override
    public CompletionStage<Map<String, Invalidation>> pending(int limit) {
        return upkeep.submit(tables -> tables.pending(limit));
    }

    @Override
    public CompletionStage<Void> remove(Collection<String> ids) {
        return removals.submit(ids);
    }

    @Override
    public CompletionStage<Void> stamp(Duration duration) {
        return upkeep.<@Nullable Void>submit(tables -> {
            tables.stamp(duration);
            return null;
        });
    }

    @Override
    public CompletionStage<Boolean> awaited(Collection<String> ids) {
        List<String> asked = List.copyOf(ids);
        return polls.submit(asked).thenApply(awaited -> asked.stream().anyMatch(awaited::contains));
    }

    @Override
    public void close() {
        upkeep.close();
    }

    private List<String> insert(DataSource bound, List<OutboxRow> rows) {
        try {
            OutboxTables.insert(new JdbcTemplate(bound), namespace, rows);
            return OutboxRow.ids(rows);
        } catch (DataAccessException e) {
            throw new BackendException("An invalidation could not be written to the outbox", e);
        }
    }

    private static <I> BiFunction<OutboxTables, List<I>, @Nullable Void> withoutResult(
            BiConsumer<OutboxTables, List<I>> work) {
        return (tables, items) -> {
            work.accept(tables, items);
            return null;
        };
    }
}
