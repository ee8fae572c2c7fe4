package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.KeyScope;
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
    void aKeyScopeWithALockingWriterIsRefusedAtStartUp() {
        assertThatThrownBy(() -> new Fleet(Application.of(ScopedAndLocking.class), Setup.STARTER).close())
                .hasMessageContaining("The KeyScope cannot keep the tenants of cache 'shops' apart")
                .hasMessageContaining("lock")
                .hasMessageContaining("set its 'enabled' to false");
    }
}
