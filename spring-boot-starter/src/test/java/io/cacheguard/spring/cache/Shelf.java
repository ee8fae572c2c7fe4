package io.cacheguard.spring.cache;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Cached methods of every shape. Each runs what its caller hands it, which is no part of the key. */
@CacheConfig("books")
class Shelf {
    record Book(long id, String title) {}

    @Cacheable(key = "#id")
    public String find(long id, Callable<String> body) throws Exception {
        return body.call();
    }

    @Cacheable(key = "#id", sync = true)
    public String findInSync(long id, Callable<String> body) throws Exception {
        return body.call();
    }

    @Cacheable(cacheNames = "spares", key = "#id")
    public String findSpare(long id, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(
            cacheNames = {"books", "spares"},
            key = "#id")
    public String findInBoth(long id, Supplier<String> body) {
        return body.get();
    }

    @Caching(cacheable = {@Cacheable(key = "#id"), @Cacheable(cacheNames = "spares", key = "#other")})
    public String findByEither(long id, long other, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public Object findByAnyKey(Object key, Supplier<Object> body) {
        return body.get();
    }

    @Cacheable(keyGenerator = "firstArgument")
    public String findByGenerator(long id, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#id", condition = "#cached", unless = "#result == 'draft'")
    public String findIf(long id, boolean cached, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#id", unless = "#result?.startsWith('draft') ?: false")
    public Optional<String> findOptional(long id, Supplier<Optional<String>> body) {
        return body.get();
    }

    @Cacheable(key = "#id")
    public <T> T findAny(long id, Class<T> type, Supplier<T> body) {
        return body.get();
    }

    @Cacheable(key = "#id")
    public List<? extends Book> findSome(long id, Supplier<List<Book>> body) {
        return body.get();
    }

    @Cacheable(key = "#id")
    public CompletableFuture<String> findLater(long id, Supplier<CompletableFuture<String>> body) {
        return body.get();
    }

    @Cacheable(key = "#id", sync = true)
    public CompletableFuture<String> findLaterInSync(long id, Supplier<CompletableFuture<String>> body) {
        return body.get();
    }

    @Cacheable(key = "#id", unless = "#result == 'draft'")
    public Mono<String> findMono(long id, Supplier<Mono<String>> body) {
        return body.get();
    }

    @Cacheable(key = "#id", condition = "#id > 0")
    public Flux<Book> findFlux(long id, Flux<Book> body) {
        return body;
    }

    @Cacheable(key = "#id")
    public Flow.Publisher<String> findFlow(long id, Flow.Publisher<String> body) {
        return body;
    }

    @Cacheable(key = "#id")
    @CachePut(key = "#id", condition = "#refresh && #result != null")
    public String findOrRefresh(long id, boolean refresh, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#id")
    @CacheEvict(cacheNames = "spares", key = "#id")
    public String findAndDropSpare(long id, Supplier<String> body) {
        return body.get();
    }

    @CachePut(key = "#id", unless = "#result == 'draft'")
    public String save(long id, Supplier<String> body) {
        return body.get();
    }

    @CachePut(key = "#result.id()", condition = "#result.id() > 0")
    public Book create(Book book) {
        return book;
    }

    @CachePut(key = "#id")
    public CompletableFuture<String> saveLater(long id, Supplier<CompletableFuture<String>> body) {
        return body.get();
    }

    @CachePut(key = "#id")
    public Mono<String> saveMono(long id, Mono<String> body) {
        return body;
    }

    @Caching(put = @CachePut(key = "#id"), evict = @CacheEvict(key = "#id"))
    public String saveAndDrop(long id) {
        return "saved";
    }

    @CacheEvict(key = "#id", condition = "#result != 'kept'")
    public Object drop(long id, Callable<Object> body) throws Exception {
        return body.call();
    }

    @CacheEvict(key = "#id", beforeInvocation = true)
    public Object dropFirst(long id, Callable<Object> body) throws Exception {
        return body.call();
    }

    @CacheEvict(allEntries = true)
    public void dropAll() {}

    @CacheEvict(key = "#id")
    public Mono<Void> dropMono(long id, Mono<Void> body) {
        return body;
    }

    @CacheEvict(key = "#id")
    public Flux<String> dropFlux(long id, Flux<String> body) {
        return body;
    }

    @Cacheable(key = "#missing")
    public String findByNullKey() {
        return "found";
    }
}
