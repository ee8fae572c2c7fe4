package io.cacheguard.springtests;

import static io.cacheguard.springtests.Threads.PATIENCE;
import static io.cacheguard.springtests.Threads.resultOf;

import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The ways to declare a cached method, behind one blocking interface. An asynchronous read's body runs on another thread. */
enum MethodStyle {
    PLAIN,
    OPTIONAL,
    SYNC,
    FUTURE,
    FUTURE_SYNC,
    MONO,
    MONO_SYNC,
    FLUX,
    FLUX_SYNC,
    SUSPEND,
    SUSPEND_SYNC;

    private static final Scheduler ELSEWHERE = Schedulers.fromExecutor(Threads.POOL);

    boolean isBlocking() {
        return this == PLAIN || this == OPTIONAL || this == SYNC;
    }

    /** Returns what the cache holds for a result. */
    Object stored(Object result) {
        return this == FLUX || this == FLUX_SYNC
                ? new ArrayList<>(Stream.ofNullable(result).toList())
                : result;
    }

    /** Calls a {@code @Cacheable} method. */
    Object find(Node node, Object key, Supplier<Object> body) {
        Shops shops = node.shops();
        Supplier<CompletableFuture<Object>> future = () -> CompletableFuture.supplyAsync(body, Threads.POOL);
        Mono<Object> mono = Mono.fromSupplier(body).subscribeOn(ELSEWHERE);
        return switch (this) {
            case PLAIN -> shops.find(key, body);
            case OPTIONAL -> shops.findOptional(key, body).orElse(null);
            case SYNC -> shops.findSync(key, body);
            case FUTURE -> resultOf(shops.findFuture(key, future));
            case FUTURE_SYNC -> resultOf(shops.findFutureSync(key, future));
            case MONO -> shops.findMono(key, () -> mono).block(PATIENCE);
            case MONO_SYNC -> shops.findMonoSync(key, () -> mono).block(PATIENCE);
            case FLUX -> shops.findFlux(key, mono::flux).singleOrEmpty().block(PATIENCE);
            case FLUX_SYNC ->
                shops.findFluxSync(key, mono::flux).singleOrEmpty().block(PATIENCE);
            case SUSPEND -> suspending(node).find(key, mono);
            case SUSPEND_SYNC -> suspending(node).findSync(key, mono);
        };
    }

    /** Calls a {@code @CachePut} method, whose body runs on this thread. */
    Object save(Node node, Object key, Supplier<Object> body) {
        Shops shops = node.shops();
        return switch (this) {
            case PLAIN, SYNC -> shops.save(key, body);
            case OPTIONAL -> shops.saveOptional(key, body).orElse(null);
            case FUTURE, FUTURE_SYNC ->
                resultOf(shops.saveFuture(key, () -> CompletableFuture.supplyAsync(body, Runnable::run)));
            case MONO, MONO_SYNC -> shops.saveMono(key, Mono.fromSupplier(body)).block(PATIENCE);
            case FLUX, FLUX_SYNC ->
                shops.saveFlux(key, Mono.fromSupplier(body).flux())
                        .singleOrEmpty()
                        .block(PATIENCE);
            case SUSPEND, SUSPEND_SYNC -> suspending(node).save(key, body);
        };
    }

    /** Calls a {@code @CacheEvict} method, whose body runs on this thread. */
    void update(Node node, Object key, Runnable body) {
        Shops shops = node.shops();
        switch (this) {
            case PLAIN, OPTIONAL, SYNC -> shops.update(key, body);
            case FUTURE, FUTURE_SYNC ->
                resultOf(shops.updateFuture(key, () -> CompletableFuture.runAsync(body, Runnable::run)));
            case MONO, MONO_SYNC ->
                shops.updateMono(key, Mono.fromRunnable(body)).block(PATIENCE);
            case FLUX, FLUX_SYNC ->
                shops.updateFlux(key, Mono.fromRunnable(body).flux()).blockLast(PATIENCE);
            case SUSPEND, SUSPEND_SYNC -> suspending(node).update(key, body);
        }
    }

    private static BlockingShops suspending(Node node) {
        return new BlockingShops(node.bean(SuspendingShops.class));
    }
}
