package io.cacheguard.springtests;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Annotated methods on the cache {@code shops}, whose bodies each scenario supplies. */
@CacheConfig(cacheNames = "shops")
class Shops {

    @Cacheable(key = "#key")
    public <T> T find(Object key, Supplier<T> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public String findText(Object key, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#key", unless = "#result == 'draft'")
    public String findUnlessDraft(Object key, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "{#region, #id}")
    public String findIn(String region, long id, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public <T> Optional<T> findOptional(Object key, Supplier<T> body) {
        return Optional.ofNullable(body.get());
    }

    @Cacheable(key = "#key", sync = true)
    public <T> T findSync(Object key, Supplier<T> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public <T> CompletableFuture<T> findFuture(Object key, Supplier<CompletableFuture<T>> body) {
        return body.get();
    }

    @Cacheable(key = "#key", sync = true)
    public <T> CompletableFuture<T> findFutureSync(Object key, Supplier<CompletableFuture<T>> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public <T> Mono<T> findMono(Object key, Supplier<Mono<T>> body) {
        return body.get();
    }

    @Cacheable(key = "#key", sync = true)
    public <T> Mono<T> findMonoSync(Object key, Supplier<Mono<T>> body) {
        return body.get();
    }

    @Cacheable(key = "#key")
    public <T> Flux<T> findFlux(Object key, Supplier<Flux<T>> body) {
        return body.get();
    }

    @Cacheable(key = "#key", sync = true)
    public <T> Flux<T> findFluxSync(Object key, Supplier<Flux<T>> body) {
        return body.get();
    }

    @CachePut(key = "#key")
    public <T> T save(Object key, Supplier<T> body) {
        return body.get();
    }

    @CachePut(key = "#key")
    public <T> Optional<T> saveOptional(Object key, Supplier<T> body) {
        return Optional.ofNullable(body.get());
    }

    @CachePut(key = "#key")
    public <T> CompletableFuture<T> saveFuture(Object key, Supplier<CompletableFuture<T>> body) {
        return body.get();
    }

    @CachePut(key = "#key")
    public <T> Mono<T> saveMono(Object key, Mono<T> body) {
        return body;
    }

    @CachePut(key = "#key")
    public <T> Flux<T> saveFlux(Object key, Flux<T> body) {
        return body;
    }

    @CacheEvict(key = "#key")
    public void update(Object key, Runnable body) {
        body.run();
    }

    @CacheEvict(key = "#key", beforeInvocation = true)
    public void evictThenUpdate(Object key, Runnable body) {
        body.run();
    }

    @CacheEvict(key = "#key")
    public <T> CompletableFuture<T> updateFuture(Object key, Supplier<CompletableFuture<T>> body) {
        return body.get();
    }

    @CacheEvict(key = "#key")
    public <T> Mono<T> updateMono(Object key, Mono<T> body) {
        return body;
    }

    @CacheEvict(key = "#key")
    public <T> Flux<T> updateFlux(Object key, Flux<T> body) {
        return body;
    }

    @CacheEvict(allEntries = true)
    public void updateAll(Runnable body) {
        body.run();
    }
}
