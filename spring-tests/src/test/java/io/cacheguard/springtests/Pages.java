package io.cacheguard.springtests;

import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;

/** Annotated methods that name more than {@link Shops} does, whose bodies each scenario supplies. */
class Pages {

    @Cacheable(cacheNames = "pages", key = "#key")
    public String render(Object key, Supplier<String> body) {
        return body.get();
    }

    @CacheEvict(
            cacheNames = {"pages", "shops"},
            key = "#key")
    public void updatePagesFirst(Object key, Runnable body) {
        body.run();
    }

    @CacheEvict(
            cacheNames = {"shops", "pages"},
            key = "#key")
    public void updateShopsFirst(Object key, Runnable body) {
        body.run();
    }

    @Cacheable(cacheResolver = "localAndRedis", key = "#key")
    public <T> T findInLocalAndRedis(Object key, Supplier<T> body) {
        return body.get();
    }

    @CacheEvict(cacheResolver = "localAndRedis", key = "#key")
    public void updateInLocalAndRedis(Object key, Runnable body) {
        body.run();
    }
}
