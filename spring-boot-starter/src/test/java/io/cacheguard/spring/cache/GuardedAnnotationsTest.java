package io.cacheguard.spring.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.testkit.server.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import reactor.core.publisher.Mono;

/** Spring's contract, and what the guard adds to it. */
final class GuardedAnnotationsTest extends AnnotationsContract {
    @ImportAutoConfiguration({
        CacheGuardAutoConfiguration.class,
        CacheGuardCachingAutoConfiguration.class,
        CacheAutoConfiguration.class,
        DataRedisAutoConfiguration.class
    })
    static class Starter {}

    @Override
    void addCacheManager(AnnotationConfigApplicationContext context) {
        TestPropertyValues.of(
                        "cacheguard.store=local",
                        "spring.cache.type=redis",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + Ports.free(),
                        "cacheguard.packages=io.cacheguard.spring.cache",
                        "cacheguard.backend-timeout=20s")
                .applyTo(context);
        context.register(Starter.class);
    }

    @Test
    void futuresAndMonosThatMissTogetherShareOneLoad() {
        CompletableFuture<String> origin = new CompletableFuture<>();
        List<CompletableFuture<String>> calls = stampede(origin);

        origin.complete("found");

        assertThat(calls).extracting(CompletableFuture::join).containsOnly("found");
        assertThat(loads).hasValue(1);
    }

    @Test
    void thoseWhoWaitForALoadThatFailsRunTheMethodThemselves() {
        CompletableFuture<String> failing = new CompletableFuture<>();
        CompletableFuture<String> leader = shelf.findLater(id, () -> counted(failing));
        await().until(() -> loads.get() == 1);
        List<CompletableFuture<String>> waiters = stampede(CompletableFuture.completedFuture("own"));
        assertThat(waiters).noneMatch(CompletableFuture::isDone);
        IOException failure = new IOException();

        failing.completeExceptionally(failure);

        assertThatThrownBy(leader::get).cause().isSameAs(failure);
        assertThat(waiters).extracting(CompletableFuture::join).containsOnly("own");
    }

    @Test
    void aCallerThatCancelsLeavesTheLoadToTheOthers() {
        CompletableFuture<String> first = shelf.findMono(id, () -> Mono.fromFuture(counted(new CompletableFuture<>())))
                .toFuture();
        await().until(() -> loads.get() == 1);
        CompletableFuture<String> second =
                shelf.findMono(id, () -> Mono.just("found")).toFuture();

        first.cancel(true);

        assertThat(second.join()).isEqualTo("found");
        assertThat(books.get(id, String.class)).isEqualTo("found");
    }

    @Test
    void aResultThatAWriteHasOvertakenIsNotCached() throws Exception {
        shelf.findInBoth(id, () -> {
            CompletableFuture.runAsync(() -> List.of(books, spares).forEach(cache -> cache.evict(id)))
                    .join();
            return "old";
        });

        assertThat(shelf.findInBoth(id, () -> "new")).isEqualTo("new");
    }

    @Test
    void anEarlyEvictionAlsoRemovesWhatWasCachedDuringTheMethod() throws Exception {
        shelf.dropFirst(id, () -> shelf.find(id, () -> "old"));

        assertThat(books.get(id)).isNull();
    }

    @Test
    void aDirectPutStaysWhateverHappenedSinceAnEarlierMiss() {
        assertThat(books.get(id)).isNull();
        CompletableFuture.runAsync(() -> books.evict(id)).join();

        books.put(id, "put");

        assertThat(books.get(id, String.class)).isEqualTo("put");
    }

    @Test
    void twoCallersThatMissAndPutOneValueLeaveItCached() {
        assertThat(books.get(id)).isNull();
        CompletableFuture.runAsync(() -> books.put(id, "same")).join();

        books.put(id, "same");

        assertThat(books.get(id, String.class)).isEqualTo("same");
    }

    @Test
    void lookalikeKeysShareWritesButNoLoadedValue() {
        List<Object> keys = List.of(id, (int) id, Long.toString(id));
        keys.forEach(key -> assertThat(shelf.findByAnyKey(key, () -> key)).isEqualTo(key));

        books.put((int) id, "new");
        keys.forEach(key -> assertThat(shelf.findByAnyKey(key, () -> key)).isEqualTo("new"));

        books.evict((int) id);
        assertThat(keys.stream().map(books::get)).containsOnlyNulls();
    }

    @Test
    void aMethodIsNotServedAnothersResultOfAnotherType() throws Exception {
        shelf.create(new Shelf.Book(id, "Emma"));

        assertThat(shelf.find(id, this::load)).isEqualTo("load 1");
    }

    @Test
    void anArgumentThatItsCallerChangesIsAnotherKey() {
        List<String> tags = new ArrayList<>(List.of("old"));
        SimpleKey key = new SimpleKey(id, tags);
        books.get(key, this::load);

        tags.add("new");

        assertThat(books.get(key, this::load)).isEqualTo("load 2");
        assertThat(books.get(new SimpleKey(id, List.of("old")), this::load)).isEqualTo("load 1");
    }

    @Test
    void manyKeysOfSeveralArgumentsKeepTheirOwnEntries() {
        for (int round = 0; round < 2; round++) {
            for (int n = 0; n < 500; n++) {
                assertThat(books.get(new SimpleKey(id, n), this::load)).isEqualTo("load " + (n + 1));
            }
        }
        assertThat(loads).hasValue(500);
    }

    @Test
    void whatCannotBeCachedIsStillReturned() {
        InputStream stream = InputStream.nullInputStream();

        assertThat(shelf.findAny(id, InputStream.class, () -> stream)).isSameAs(stream);
        assertThat(books.get(Thread.currentThread(), this::load)).isEqualTo("load 1");
    }

    private List<CompletableFuture<String>> stampede(CompletableFuture<String> origin) {
        List<CompletableFuture<String>> calls = IntStream.range(0, 100)
                .mapToObj(i -> i % 2 == 0
                        ? shelf.findLater(id, () -> counted(origin))
                        : shelf.findMono(id, () -> Mono.fromFuture(counted(origin)))
                                .toFuture())
                .toList();
        await().until(() -> loads.get() > 0);
        return calls;
    }

    private CompletableFuture<String> counted(CompletableFuture<String> origin) {
        loads.incrementAndGet();
        return origin;
    }
}
