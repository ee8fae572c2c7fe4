package io.cacheguard.system.coherence;

import io.cacheguard.system.Patience;

/**
 * Until it is closed, holds up one service's queries once they have found a shop of a certain name. All other queries,
 * of that service too, go on. For that, a view stands in for the table.
 */
final class HeldQueries implements AutoCloseable {

    private final Database database;

    HeldQueries(Database database, String application, String shopName) {
        this.database = database;
        database.sql.execute("""
                select pg_advisory_lock(1);
                create function passes(name text) returns boolean language plpgsql as $$
                begin
                    if current_setting('application_name') = '%s' and name = '%s' then
                        perform pg_advisory_xact_lock_shared(1);
                    end if;
                    return true;
                end $$;
                alter table shop rename to shop_rows;
                create view shop as select * from shop_rows where passes(name);
                """.formatted(application, shopName));
    }

    void awaitOne() {
        Patience.soon().until(database::anyQueryWaits);
    }

    @Override
    public void close() {
        database.sql.execute("select pg_advisory_unlock(1)");
        database.sql.execute("drop view shop; alter table shop_rows rename to shop; drop function passes");
    }
}
