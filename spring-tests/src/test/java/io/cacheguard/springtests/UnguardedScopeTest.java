package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.cacheguard.domain.KeyScope;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;

class UnguardedScopeTest {

    @Configuration(proxyBeanMethods = false)
    static class ScopedAndLocking {
        @Bean
        KeyScope tenants() {
            return Tenant::current;
        }

        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.builder(RedisCacheWriter.lockingRedisCacheWriter(connections))
                    .build();
        }
    }

    @Test
    void aKeyScopeWithALockingWriterIsRefusedBeforeAnyMethodRuns() {
        assertRefused(fleet -> fleet.first().shops().find(1, () -> fail("The method has run")));
    }

    @Test
    void aKeyScopeWithALockingWriterIsRefusedAtStartUp() {
        assertRefused(_ -> {});
    }

    private static void assertRefused(Consumer<Fleet> use) {
        assertThatThrownBy(() -> {
                    try (Fleet fleet = new Fleet(Application.of(ScopedAndLocking.class), Setup.STARTER)) {
                        use.accept(fleet);
                    }
                })
                .hasMessageContainingAll(
                        "The KeyScope cannot keep the tenants of cache 'shops' apart",
                        "its writer locks the whole cache",
                        "set its 'enabled' to false");
    }
}
