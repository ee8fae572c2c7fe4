package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.elsewhere;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitUntil;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Writes that are made outside the plain course of a call: at a transaction's end, on an event loop, or in a retry. */
class ListenersAndEventLoopsTest {

    @AutoClose
    private static final Comparison APPLICATION =
            Application.of(Jobs.class, Asynchronous.class).compared();

    record Ended(Runnable work) {}

    enum Hook {
        LISTENER,
        AFTER_COMMIT;

        void register(Node node, Runnable work) {
            if (this == LISTENER) {
                node.bean(Jobs.class).afterTheTransaction(work);
                return;
            }
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    work.run();
                }
            });
        }
    }

    @EnableAsync
    static class Asynchronous {}

    static class Jobs {
        private final ApplicationEventPublisher events;

        Jobs(ApplicationEventPublisher events) {
            this.events = events;
        }

        public void afterTheTransaction(Runnable work) {
            events.publishEvent(new Ended(work));
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_COMPLETION)
        public void on(Ended event) {
            event.work().run();
        }

        @Async
        @Cacheable(cacheNames = "shops", key = "#id")
        public CompletableFuture<String> findLater(long id, Supplier<String> body) {
            return CompletableFuture.completedFuture(body.get());
        }

        @Async
        @Transactional
        @CacheEvict(cacheNames = "shops", key = "#id")
        public CompletableFuture<String> updateLater(long id, Supplier<String> body) {
            return CompletableFuture.completedFuture(body.get());
        }

        @CachePut(cacheNames = "outcomes", key = "#id")
        public String note(long id, String outcome) {
            return outcome;
        }

        @CacheEvict(cacheNames = "shops", key = "#id", beforeInvocation = true)
        public Mono<String> evictThenUpdate(long id, Mono<String> body) {
            return body;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aListenersPutInAStoreStays(Ending ending) {
        APPLICATION.check(always("ended", "ended"), run -> {
            Jobs jobs = run.first().bean(Jobs.class);
            for (boolean usedTheCache : new boolean[] {false, true}) {
                Row row = run.row("old");
                run.first().transaction(ending, () -> {
                    if (usedTheCache) {
                        run.first().update(row, "new");
                    }
                    jobs.afterTheTransaction(() -> jobs.note(row.id(), "ended"));
                });
                run.see(() -> run.second().cached("outcomes", row.id()));
            }
        });
    }

    @Test
    void aListenerEvictsAndReadsAfterTheCommit() {
        APPLICATION.check(always("new", "new"), run -> {
            Row row = run.row("old");
            Node node = run.first();
            node.transaction(Ending.COMMIT, () -> {
                node.read(row);
                row.write("new");
                node.bean(Jobs.class).afterTheTransaction(() -> {
                    node.shops().update(row.id(), () -> {});
                    run.seeRead(node, row);
                });
            });
            run.seeRead(run.second(), row);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aListenersPutOutlastsThatOfItsTransaction(Hook hook) {
        APPLICATION.check(always("later", "later", "later", "later"), run -> {
            Node node = run.first();
            Consumer<Row> save = row -> node.transaction(Ending.COMMIT, () -> {
                node.save(row, "earlier");
                hook.register(node, () -> node.transaction(Ending.COMMIT, () -> node.save(row, "later")));
            });
            Row alone = run.row("old");
            save.accept(alone);
            run.see(() -> node.cached("shops", alone.id()));
            run.seeRead(node, alone);

            Row enclosed = run.row("old");
            node.shops().update("another key", () -> save.accept(enclosed));
            run.see(() -> node.cached("shops", enclosed.id()));
            run.seeRead(node, enclosed);
        });
    }

    @Test
    void asyncMethodsAreCachedAndEvict() {
        APPLICATION.check(always("old", "new"), run -> {
            Row row = run.row("old");
            Jobs jobs = run.first().bean(Jobs.class);
            run.see(() -> resultOf(jobs.findLater(row.id(), row::read)));
            waitUntil(() -> "old".equals(run.second().cached("shops", row.id())));
            resultOf(jobs.updateLater(row.id(), () -> row.write("new")));
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aDirectPutFromAnEventLoopIsSeenByTheNextRead() {
        APPLICATION.check(always(0, 0), run -> {
            long id = run.row("any").id();
            Node node = run.first();
            node.cached("outcomes", id);
            run.see(() -> onEventLoop(() -> IntStream.range(0, 30)
                    .filter(i -> {
                        node.cache("outcomes").put(id, i);
                        return !node.cached("outcomes", id).equals(i);
                    })
                    .count()));
            run.see(() -> onEventLoop(() -> IntStream.range(0, 30)
                    .filter(i -> {
                        node.cache("shops").put(id, i);
                        return node.shops().find(id, () -> -1) != i;
                    })
                    .count()));
        });
    }

    @Test
    void anEarlyEvictionIsRepeatedAfterARetriedMono() {
        APPLICATION.check(onSpring("old").but(Difference.REPEATED_EVICTION, "new"), run -> {
            Row row = run.row("old");
            AtomicBoolean failed = new AtomicBoolean();
            Mono<String> body = Mono.fromCallable(() -> {
                if (!failed.getAndSet(true)) {
                    throw new IllegalStateException("The first attempt fails");
                }
                elsewhere(() -> run.second().read(row));
                return row.write("new");
            });
            run.first()
                    .bean(Jobs.class)
                    .evictThenUpdate(row.id(), body)
                    .retry(1)
                    .block(Threads.PATIENCE);
            run.seeRead(run.second(), row);
        });
    }

    private static <T> T onEventLoop(Callable<T> work) {
        return Mono.fromCallable(work).subscribeOn(Schedulers.parallel()).block(Threads.PATIENCE);
    }
}
