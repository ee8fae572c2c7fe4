package io.cacheguard.spring.cache;

import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

final class SpringsOwnAnnotationsTest extends AnnotationsContract {
    @Override
    void addCacheManager(AnnotationConfigApplicationContext context) {
        context.registerBean(ConcurrentMapCacheManager.class, () -> new ConcurrentMapCacheManager());
    }
}
