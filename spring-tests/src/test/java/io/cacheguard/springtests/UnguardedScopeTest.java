package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.cacheguard.domain.KeyScope;
import io.cacheguard.spring.CacheVerdicts;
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
    void aKeyScopeWithALockingWriterIsListedAtStartUpAndRefusedBeforeAnyMethodRuns() {
        try (Fleet fleet = new Fleet(Application.of(ScopedAndLocking.class), Setup.STARTER)) {
            assertThat(fleet.first().bean(CacheVerdicts.class).list())
                    .isNotEmpty()
                    .allSatisfy(verdict -> assertThat(verdict.reason()).contains("its writer locks the whole cache"));

            assertThatThrownBy(() -> fleet.first().shops().find(1, () -> fail("The method has run")))
                    .hasMessageContainingAll(
                            "The KeyScope cannot keep the tenants of cache 'shops' apart",
                            "its writer locks the whole cache",
                            "set its 'enabled' to false");
        }
    }
}
