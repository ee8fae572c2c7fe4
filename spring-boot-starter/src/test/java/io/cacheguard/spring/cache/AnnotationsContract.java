package io.cacheguard.spring.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.spring.cache.Shelf.Book;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.context.annotation.Import;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/** What Spring's annotations and its {@link Cache} promise. It runs on Spring's own interceptor too, which shows that they do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(25)
abstract class AnnotationsContract {
    interface Catalogue {
        String title(long id, String... languages);

        CompletableFuture<String> titleLater(long id);
    }

    static class NumberedCatalogue implements Catalogue {
        private final AtomicInteger calls = new AtomicInteger();

        @Override
        @Cacheable("titles")
        public String title(long id, String... languages) {
            return "title " + calls.incrementAndGet();
        }

        @Override
        @Cacheable("later-titles")
        public CompletableFuture<String> titleLater(long id) {
            return completedFuture("title " + calls.incrementAndGet());
        }
    }

    @Aspect
    static class Stamping {
        @Around("execution(* titleLater(..)) && args(id)")
        public CompletableFuture<String> stamp(ProceedingJoinPoint call, long id) throws Throwable {
            return ((CompletableFuture<?>) call.proceed()).thenApply(title -> title + " of " + id);
        }
    }

    @EnableCaching
    @EnableAspectJAutoProxy
    @Import({Shelf.class, NumberedCatalogue.class, Stamping.class})
    static class Library {
        @Bean
        KeyGenerator firstArgument() {
            return (target, method, arguments) -> arguments[0];
        }
    }

    final AtomicInteger loads = new AtomicInteger();
    AnnotationConfigApplicationContext context;
    Shelf shelf;
    Cache books;
    Cache spares;
    long id;

    abstract void addCacheManager(AnnotationConfigApplicationContext context);

    @BeforeAll
    final void start() {
        context = new AnnotationConfigApplicationContext();
        context.register(Library.class);
        addCacheManager(context);
        context.refresh();
        shelf = context.getBean(Shelf.class);
    }

    @BeforeEach
    final void takeUnusedKeys() {
        books = context.getBean(CacheManager.class).getCache("books");
        spares = context.getBean(CacheManager.class).getCache("spares");
        id += 10;
        loads.set(0);
    }

    @AfterAll
    final void stop() {
        context.close();
    }

    @Test
    void aKeyIsLoadedOnceWhicheverMethodAsks() throws Exception {
        assertThat(List.of(
                        shelf.find(id, this::load),
                        shelf.findInSync(id, this::load),
                        shelf.findByGenerator(id, this::load),
                        shelf.findOptional(id, () -> Optional.of(load())).orElseThrow(),
                        shelf.findLater(id, () -> completedFuture(load())).join(),
                        shelf.findLaterInSync(id, () -> completedFuture(load())).join(),
                        shelf.findMono(id, () -> Mono.fromSupplier(this::load)).block(),
                        books.get(id, String.class)))
                .containsOnly("load 1");
        assertThat(shelf.findInSync(id + 1, this::load)).isEqualTo("load 2");
    }

    @Test
    void nullAndEmptyResultsAreCached() throws Exception {
        assertThat(shelf.find(id, () -> null)).isNull();
        assertThat(shelf.findOptional(id + 1, Optional::empty)).isEmpty();
        assertThat(shelf.findLater(id + 2, () -> completedFuture(null)).join()).isNull();
        assertThat(shelf.findMono(id + 3, Mono::empty).block()).isNull();

        for (long key = id; key < id + 4; key++) {
            assertThat(shelf.findOptional(key, () -> Optional.of(load()))).isEmpty();
            assertThat(books.get(key).get()).isNull();
        }
    }

    @Test
    void aFalseConditionNeitherReadsNorFills() {
        assertThat(shelf.findIf(id, false, this::load)).isEqualTo("load 1");
        assertThat(shelf.findIf(id, true, this::load)).isEqualTo("load 2");
        assertThat(shelf.findIf(id, false, this::load)).isEqualTo("load 3");
        assertThat(shelf.findIf(id, true, this::load)).isEqualTo("load 2");
    }

    @Test
    void unlessSeesTheUnwrappedResultAndKeepsItOut() {
        assertThat(shelf.findIf(id, true, () -> "draft")).isEqualTo("draft");
        assertThat(shelf.findOptional(id, () -> Optional.of("draft 2"))).contains("draft 2");
        assertThat(shelf.findMono(id, () -> Mono.just("draft")).block()).isEqualTo("draft");
        assertThat(shelf.save(id, () -> "draft")).isEqualTo("draft");

        assertThat(books.get(id)).isNull();
    }

    @Test
    void aMissFillsEveryNamedCacheAndAHitNone() {
        shelf.findInBoth(id, this::load);
        shelf.findSpare(id + 1, this::load);
        shelf.findByEither(id + 2, id + 3, this::load);

        assertThat(List.of(books.get(id).get(), spares.get(id).get())).containsOnly("load 1");
        assertThat(shelf.findInBoth(id + 1, this::load)).isEqualTo("load 2");
        assertThat(books.get(id + 1)).isNull();
        assertThat(List.of(books.get(id + 2).get(), spares.get(id + 3).get())).containsOnly("load 3");
    }

    @Test
    void genericResultsComeBackAsTheyWere() {
        Book book = new Book(id, "Emma");
        shelf.findAny(id, Long.class, () -> 7L);
        shelf.findSome(id + 1, () -> List.of(book));

        assertThat(shelf.findAny(id, Long.class, () -> 8L)).isEqualTo(7L);
        assertThat(shelf.findSome(id + 1, List::of)).isEqualTo(List.of(book));
    }

    @Test
    void aPutAlwaysRunsAndReplacesTheEntry() throws Exception {
        for (int round = 1; round <= 20; round++) {
            shelf.save(id, this::load);
            assertThat(shelf.find(id, () -> "missed")).isEqualTo("load " + round);
        }
    }

    @Test
    void aPutsKeyAndConditionMayUseTheResult() {
        shelf.create(new Book(id, "Emma"));
        shelf.create(new Book(-id, "Emma"));

        assertThat(books.get(id, Book.class)).isEqualTo(new Book(id, "Emma"));
        assertThat(books.get(-id)).isNull();
    }

    @Test
    void aPutBesideAReadRunsTheMethodOnlyIfItsConditionMayHold() {
        assertThat(shelf.findOrRefresh(id, false, this::load)).isEqualTo("load 1");
        assertThat(shelf.findOrRefresh(id, false, this::load)).isEqualTo("load 1");
        assertThat(shelf.findOrRefresh(id, true, this::load)).isEqualTo("load 2");
        assertThat(shelf.findOrRefresh(id, false, this::load)).isEqualTo("load 2");
    }

    @Test
    void anEvictionBesideAReadIsDoneOnAHitToo() {
        books.put(id, "cached");
        spares.put(id, "cached");

        assertThat(shelf.findAndDropSpare(id, this::load)).isEqualTo("cached");
        assertThat(spares.get(id)).isNull();
    }

    @Test
    void anEvictionWinsOverAPutOfTheSameCall() {
        shelf.saveAndDrop(id);

        assertThat(books.get(id)).isNull();
    }

    @Test
    void anEvictionFollowsOnlyAMethodThatReturnsAndWhoseConditionHolds() throws Exception {
        books.put(id, "cached");

        assertThatThrownBy(() -> shelf.drop(id, throwing(new IOException()))).isInstanceOf(IOException.class);
        shelf.drop(id, () -> "kept");
        assertThat(books.get(id, String.class)).isEqualTo("cached");

        assertThat(shelf.drop(id, () -> Optional.of("as it was"))).isEqualTo(Optional.of("as it was"));
        assertThat(books.get(id)).isNull();
    }

    @Test
    void anEarlyEvictionPrecedesTheMethodEvenIfThatThrows() throws Exception {
        books.put(id, "cached");
        books.put(id + 1, "cached");

        assertThat(shelf.dropFirst(id, () -> books.get(id))).isNull();
        assertThatThrownBy(() -> shelf.dropFirst(id + 1, throwing(new IOException())))
                .isInstanceOf(IOException.class);
        assertThat(books.get(id + 1)).isNull();
    }

    @Test
    void allEntriesClearsTheNamedCacheOnly() {
        shelf.findInBoth(id, this::load);

        shelf.dropAll();

        assertThat(books.get(id)).isNull();
        assertThat(spares.get(id)).isNotNull();
    }

    static Stream<Throwable> failures() {
        return Stream.of(
                new IOException("checked"),
                new IllegalStateException("unchecked"),
                new CompletionException(new IOException("wrapped by the method")),
                new ExecutionException(new IOException("wrapped by the method")),
                new LinkageError("an error"));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void whatAMethodThrowsComesOutUnchangedAndIsNotCached(Throwable failure) throws Exception {
        assertThatThrownBy(() -> shelf.find(id, throwing(failure))).isSameAs(failure);
        assertThatThrownBy(() -> shelf.findInSync(id, throwing(failure))).isSameAs(failure);
        assertThatThrownBy(() -> shelf.drop(id, throwing(failure))).isSameAs(failure);

        assertThat(shelf.find(id, this::load)).isEqualTo("load 1");
    }

    @Test
    void anAsynchronousFailureComesOutUnchangedAndIsNotCached() {
        RuntimeException failure = new IllegalStateException("no");

        assertThatThrownBy(
                        () -> shelf.findLater(id, () -> failedFuture(failure)).get())
                .cause()
                .isSameAs(failure);
        assertThatThrownBy(() -> shelf.findMono(id, () -> Mono.error(failure)).block())
                .isSameAs(failure);
        assertThatThrownBy(() -> shelf.findFlux(id, Flux.error(failure)).blockLast())
                .isSameAs(failure);
        assertThatThrownBy(() -> shelf.saveLater(id, () -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(books.get(id)).isNull();
    }

    @Test
    void aNullKeyIsRefused() {
        assertThatThrownBy(shelf::findByNullKey)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Null key");
    }

    @Test
    void asynchronousWritesWaitForTheirResult() {
        books.put(id, "old");
        CompletableFuture<String> saving = new CompletableFuture<>();
        CompletableFuture<String> saved = shelf.saveLater(id, () -> saving);
        assertThat(books.get(id, String.class)).isEqualTo("old");
        saving.complete("new");
        assertThat(saved.join()).isEqualTo("new");
        assertThat(books.get(id, String.class)).isEqualTo("new");

        Mono<Void> dropping = shelf.dropMono(id, Mono.empty());
        assertThat(books.get(id)).isNotNull();
        dropping.block();
        assertThat(books.get(id)).isNull();

        shelf.saveMono(id + 1, Mono.just("new")).block();
        assertThat(books.get(id + 1, String.class)).isEqualTo("new");
    }

    @Test
    void aFluxIsCachedWholeAndInOrder() {
        List<Book> all = List.of(new Book(2, "Emma"), new Book(1, "Persuasion"));

        assertThat(shelf.findFlux(id, Flux.fromIterable(all)).collectList().block())
                .isEqualTo(all);
        assertThat(shelf.findFlux(id, Flux.empty()).collectList().block()).isEqualTo(all);
    }

    @Test
    void aFluxThatIsNotReadFromTheCacheFlowsBeforeItEnds() {
        books.put(id, "cached");
        Sinks.Empty<String> end = Sinks.empty();
        List<String> seen = new CopyOnWriteArrayList<>();

        CompletableFuture<?> dropped = shelf.dropFlux(id, Flux.just("first").concatWith(end.asMono()))
                .doOnNext(seen::add)
                .then()
                .toFuture();
        assertThat(seen).containsExactly("first");
        assertThat(books.get(id)).isNotNull();
        end.tryEmitEmpty();
        dropped.join();

        assertThat(books.get(id)).isNull();
        assertThat(shelf.findFlux(-id, Flux.just(new Book(1, "Emma")).concatWith(Flux.never()))
                        .blockFirst())
                .isNotNull();
    }

    @Test
    void otherPublishersAreCachedToo() {
        for (String body : List.of("first", "second")) {
            Flow.Publisher<String> found = shelf.findFlow(id, JdkFlowAdapter.publisherToFlowPublisher(Flux.just(body)));
            assertThat(JdkFlowAdapter.flowPublisherToFlux(found).blockLast()).isEqualTo("first");
        }
    }

    @Test
    void aPublisherSeesItsSubscribersContext() {
        Mono<String> user = Mono.deferContextual(context -> Mono.just(context.get("user")));
        Context ann = Context.of("user", "Ann");

        assertThat(shelf.findMono(id, () -> user).contextWrite(ann).block()).isEqualTo("Ann");
        assertThat(shelf.dropFlux(id, user.flux()).contextWrite(ann).blockLast())
                .isEqualTo("Ann");
    }

    @Test
    void aServiceAndItsRepositoryMayBeCachedUnderOneKey() throws Exception {
        Supplier<CompletableFuture<String>> later = () -> completedFuture(load());
        Supplier<Mono<String>> mono = () -> Mono.fromSupplier(this::load);

        assertThat(shelf.find(id, () -> shelf.find(id, this::load))).isEqualTo("load 1");
        assertThat(shelf.findLater(id + 1, () -> shelf.findLater(id + 1, later)).join())
                .isEqualTo("load 2");
        assertThat(shelf.find(id + 2, () -> shelf.findLater(id + 2, later).join()))
                .isEqualTo("load 3");
        assertThat(shelf.findMono(
                                id + 3,
                                () -> Mono.delay(Duration.ofMillis(1)).flatMap(tick -> shelf.findMono(id + 3, mono)))
                        .block())
                .isEqualTo("load 4");
        assertThat(LongStream.range(id, id + 4).mapToObj(key -> books.get(key, String.class)))
                .containsExactly("load 1", "load 2", "load 3", "load 4");
    }

    @Test
    void aProxyOfAnInterfaceIsCachedByAllItsArguments() {
        Catalogue catalogue = context.getBean(Catalogue.class);
        String title = catalogue.title(id, "en", "de");

        assertThat(catalogue).isNotInstanceOf(NumberedCatalogue.class);
        assertThat(catalogue.title(id, "en", "de")).isEqualTo(title);
        assertThat(catalogue.title(id, "en")).isNotEqualTo(title);
    }

    @Test
    void anAspectInsideTheCacheRunsWithTheMethod() {
        Catalogue catalogue = context.getBean(Catalogue.class);

        assertThat(catalogue.titleLater(id).join())
                .endsWith(" of " + id)
                .isEqualTo(catalogue.titleLater(id).join());
    }

    @Test
    void theManagerGivesOneCacheForEachName() {
        CacheManager manager = context.getBean(CacheManager.class);

        assertThat(manager.getCache("books")).isSameAs(books);
        assertThat(manager.getCache("new one").getName()).isEqualTo("new one");
        assertThat(manager.getCacheNames()).contains("books", "spares", "new one");
    }

    @Test
    void aDirectPutIsVisibleToTheNextGet() {
        for (Object value :
                Arrays.asList("text", 1, 2L, null, new Book(1, "Emma"), List.of(new Book(2, "Emma")), "text")) {
            books.put(id, value);
            assertThat(books.get(id).get()).isEqualTo(value);
            books.evict(id);
            assertThat(books.get(id)).isNull();
        }
    }

    @Test
    void aGetOfTheWrongTypeIsRefused() {
        books.put(id, "text");

        assertThatThrownBy(() -> books.get(id, Integer.class)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void putIfAbsentKeepsTheFirstValue() {
        assertThat(books.putIfAbsent(id, "first")).isNull();
        assertThat(books.putIfAbsent(id, "second").get()).isEqualTo("first");
        assertThat(books.get(id, String.class)).isEqualTo("first");
    }

    @Test
    void aDirectLoaderRunsOnceAndItsFailureIsWrapped() {
        IOException failure = new IOException();

        assertThatThrownBy(() -> books.get(id, throwing(failure)))
                .isInstanceOf(Cache.ValueRetrievalException.class)
                .cause()
                .isSameAs(failure);
        assertThat(books.get(id, this::load)).isEqualTo("load 1");
        assertThat(books.retrieve(id, () -> completedFuture(load())).join()).isEqualTo("load 1");
        assertThat(books.retrieve(id + 1, () -> completedFuture(load())).join()).isEqualTo("load 2");
        assertThat(((Cache.ValueWrapper) books.retrieve(id + 1).join()).get()).isEqualTo("load 2");
    }

    @Test
    void evictIfPresentTellsWhetherThereWasAnEntry() {
        books.put(id, "cached");

        assertThat(books.evictIfPresent(id)).isTrue();
        assertThat(books.evictIfPresent(id)).isFalse();
    }

    @Test
    void eachWayOfClearingLeavesAnEmptyCacheThatWorks() {
        for (Runnable clearing :
                List.<Runnable>of(books::clear, books::invalidate, context.getBean(CacheManager.class)::resetCaches)) {
            books.put(id, "cached");
            assertThat(books.get(id)).isNotNull();
            clearing.run();
            assertThat(books.get(id)).isNull();
        }
    }

    final String load() {
        return "load " + loads.incrementAndGet();
    }

    static <T> Callable<T> throwing(Throwable failure) {
        return () -> {
            if (failure instanceof Error error) {
                throw error;
            }
            throw (Exception) failure;
        };
    }
}
