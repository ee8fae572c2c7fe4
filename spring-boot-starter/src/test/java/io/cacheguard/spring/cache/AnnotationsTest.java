package io.cacheguard.spring.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.spring.Applications;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import reactor.core.publisher.Mono;

class AnnotationsTest {

    @EnableCaching
    static class Caching {}

    static class Names {
        private final AtomicInteger calls = new AtomicInteger();

        @Cacheable("names")
        public Optional<String> find(long id) {
            return Optional.of("name " + calls.incrementAndGet());
        }

        @Cacheable("names")
        public Mono<String> findLater(long id) {
            return Mono.fromSupplier(() -> "name " + calls.incrementAndGet());
        }

        @CachePut(cacheNames = "names", key = "#id")
        public String rename(long id, String name) {
            return name;
        }

        @CacheEvict("names")
        public void forget(int id) {}
    }

    @Test
    void methodsOfOneCacheShareItsEntries() {
        Applications.LOCAL
                .withConfiguration(
                        AutoConfigurations.of(CacheGuardCachingAutoConfiguration.class, CacheAutoConfiguration.class))
                .withUserConfiguration(Caching.class, Names.class)
                .run(context -> {
                    Names names = context.getBean(Names.class);
                    assertThat(names.find(1)).contains("name 1");
                    assertThat(names.findLater(1).block()).isEqualTo("name 1");
                    names.rename(1, "new");
                    assertThat(names.find(1)).contains("new");
                    names.forget(1);
                    assertThat(names.findLater(1).block()).isEqualTo("name 2");
                    assertThat(context.getBean(CacheGuards.class).caches())
                            .singleElement()
                            .satisfies(cache ->
                                    assertThat(cache.status().nearCopies()).isOne());
                });
    }
}
