package io.cacheguard.system.coherence;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Source;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Two applications on one Redis and one PostgreSQL. Each test finds them healthy, and must leave the outbox empty. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoApplications {

    static final int CONNECTIONS = 10;

    final Application.Access access;
    RedisServer redis;
    Database database;
    Application a;
    Application b;

    private final AtomicLong ids = new AtomicLong();

    TwoApplications(Application.Access access) {
        this.access = access;
    }

    @BeforeAll
    final void start() {
        redis = RedisServer.start();
        database = new Database();
        database.sql.execute("create table item (id bigint primary key, name varchar(100) not null)");
        new ResourceDatabasePopulator(new ClassPathResource("io/cacheguard/adapters/jpa/outbox-postgresql.sql"))
                .execute(database.sql.getDataSource());
        a = new Application(access, redis, database, CONNECTIONS);
        b = new Application(access, redis, database, CONNECTIONS);
    }

    @BeforeEach
    final void awaitHealth() {
        for (Application node : List.of(a, b)) {
            // A transaction's load is cached only once the node trusts the roster, and no clear may have overlapped it.
            Patience.soon().until(() -> {
                long id = newItem();
                node.transaction().executeWithoutResult(status -> node.name(id));
                return node.names.answer(id).source() != Source.ORIGIN;
            });
        }
        a.forgetEvents();
        b.forgetEvents();
    }

    @AfterEach
    final void endFaultsAndExpectAnEmptyOutbox() {
        a.redisLink.resume();
        b.redisLink.resume();
        Patience.soon().untilAsserted(() -> assertThat(database.outboxRows()).isZero());
    }

    @AfterAll
    final void stop() {
        a.close();
        b.close();
        database.close();
        redis.close();
    }

    final long unusedId() {
        return ids.incrementAndGet();
    }

    /** Adds an item named "old", that no node has read. */
    final long newItem() {
        long id = unusedId();
        database.sql.update("insert into item values (?, 'old')", id);
        return id;
    }

    /** Adds an item named "old", of which both nodes have a copy. */
    final long cachedItem() {
        long id = newItem();
        assertBothSettleOn(id, "old");
        return id;
    }

    /** Expects this name from both nodes at once, and all the way until they have it in memory. */
    final void assertBothSettleOn(long id, String name) {
        assertThat(List.of(b.name(id), a.name(id))).containsOnly(name);
        b.keepCopy(id, name);
        a.keepCopy(id, name);
    }
}
