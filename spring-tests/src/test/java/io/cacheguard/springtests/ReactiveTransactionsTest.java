package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.PATIENCE;

import io.r2dbc.h2.H2ConnectionConfiguration;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

class ReactiveTransactionsTest {

    @AutoClose
    private static final Comparison R2DBC =
            Application.of(Reactive.class, Writer.class).compared();

    @Configuration(proxyBeanMethods = false)
    static class Reactive {
        @Bean
        ConnectionFactory h2(Environment environment) {
            String url =
                    environment.getRequiredProperty("spring.datasource.url").substring("jdbc:h2:".length());
            return new H2ConnectionFactory(H2ConnectionConfiguration.builder()
                    .url(url)
                    .username("sa")
                    .password("")
                    .build());
        }

        @Bean
        R2dbcTransactionManager transactionManager(ConnectionFactory h2) {
            return new R2dbcTransactionManager(h2);
        }

        @Bean
        DatabaseClient databaseClient(ConnectionFactory h2) {
            return DatabaseClient.create(h2);
        }
    }

    static class Writer {
        @Transactional
        public <T> Mono<T> inTransaction(Mono<T> body) {
            return body;
        }

        @Transactional
        @CacheEvict(cacheNames = "shops", key = "#key")
        public <T> Mono<T> updateInTransaction(Object key, Mono<T> body) {
            return body;
        }
    }

    @Test
    void anEvictionFollowsTheCommit() {
        R2DBC.check(onSpring("old", "old").but(Difference.REPEATED_EVICTION, "old", "new"), run -> {
            Row row = run.row("old");
            Mono<String> update = run.first().shops().updateMono(row.id(), write(run, row, "new"));
            inTransaction(run, update.then(secondNodeReads(run, row)));
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void anEvictionOnTheTransactionalMethodFollowsItsCommit() {
        R2DBC.check(always("old", "new"), run -> {
            Row row = run.row("old");
            run.first()
                    .bean(Writer.class)
                    .updateInTransaction(row.id(), write(run, row, "new").then(secondNodeReads(run, row)))
                    .block(PATIENCE);
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aPutReachesOthersWithTheCommit() {
        R2DBC.check(onSpring("new", "new").butOnBothNodes(Difference.TRANSACTIONAL_PUT, "old", "new"), run -> {
            Row row = run.row("old");
            Mono<String> save = run.first().shops().saveMono(row.id(), write(run, row, "new"));
            inTransaction(run, save.then(secondNodeReads(run, row)));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @Test
    void aPutThatIsRolledBackIsNotServed() {
        R2DBC.check(
                onSpring("Refusal: undo", "undone").but(Difference.TRANSACTIONAL_PUT, "Refusal: undo", "old"), run -> {
                    Row row = run.row("old");
                    Mono<String> save = run.first().shops().saveMono(row.id(), write(run, row, "undone"));
                    run.seeEnd(() -> inTransaction(run, save.then(Mono.error(new Refusal("undo")))));
                    run.seeRead(run.second(), row);
                });
    }

    @Test
    void aLoadThatIsRolledBackIsNotServed() {
        R2DBC.check(
                onSpring("Refusal: undone", "undone").but(Difference.TRANSACTIONAL_PUT, "Refusal: undone", "old"),
                run -> {
                    Row row = run.row("old");
                    Shops shops = run.first().shops();
                    Mono<String> work = shops.updateMono(row.id(), write(run, row, "undone"))
                            .then(Mono.defer(() -> shops.findMono(row.id(), () -> select(run, row))))
                            .flatMap(loaded -> Mono.error(new Refusal(loaded)));
                    run.seeEnd(() -> inTransaction(run, work));
                    run.seeRead(run.second(), row);
                });
    }

    private static void inTransaction(Run run, Mono<?> work) {
        run.first().bean(Writer.class).inTransaction(work).block(PATIENCE);
    }

    private static Mono<String> write(Run run, Row row, String value) {
        return run.first()
                .bean(DatabaseClient.class)
                .sql("update shop set name = :name where id = :id")
                .bind("name", value)
                .bind("id", row.id())
                .then()
                .thenReturn(value);
    }

    private static Mono<String> select(Run run, Row row) {
        return run.first()
                .bean(DatabaseClient.class)
                .sql("select name from shop where id = :id")
                .bind("id", row.id())
                .mapValue(String.class)
                .one();
    }

    private static Mono<Void> secondNodeReads(Run run, Row row) {
        return Mono.fromFuture(() -> CompletableFuture.runAsync(() -> run.seeRead(run.second(), row), Threads.POOL));
    }
}
