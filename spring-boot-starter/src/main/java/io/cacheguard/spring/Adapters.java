package io.cacheguard.spring;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.redisson.RedissonLocks;
import io.cacheguard.adapters.zookeeper.ZooKeeperLocks;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Opens the adapters that the settings name, and says which setting is wrong when it cannot. */
record Adapters(CacheGuardProperties settings, BeanFactory beans, Environment environment) {

    private static final String LOCK = "cacheguard.lock";

    CacheStore store() {
        DataSize maxSize = settings.local().maxSize();
        return switch (settings.store()) {
            case LOCAL ->
                new LocalStore(maxSize != null ? maxSize.toBytes() : LocalStore.DEFAULT_MAX_BYTES, Ticker.system());
            case REDIS -> RedisStore.connect(redisSettings(), namespace());
        };
    }

    LockProvider locks(CacheStore store) {
        CacheGuardProperties.Lock lock = settings.lockOrDefault();
        if (store instanceof LocalStore && lock != CacheGuardProperties.Lock.LOCAL) {
            throw wrongLock("The local store shares nothing between nodes, so its lock must be local too");
        }
        Duration holdTime = settings.holdTimeOrDefault();
        return switch (lock) {
            case LOCAL -> new LocalLocks();
            case SETNX -> {
                if (!(store instanceof RedisStore redis)) {
                    throw wrongLock("The SET NX lock needs the Redis store");
                }
                yield redis.setNxLocks(holdTime);
            }
            case REDISSON -> {
                need("org.redisson.Redisson", "org.redisson:redisson");
                yield Optionals.redisson(redisSettings(), namespace(), holdTime);
            }
            case ZOOKEEPER -> {
                need("io.cacheguard.adapters.zookeeper.ZooKeeperLocks", "io.cacheguard:cacheguard-adapters-zookeeper");
                yield Optionals.zookeeper(settings.zookeeper().connectString(), namespace(), holdTime);
            }
        };
    }

    String namespace() {
        return Settings.name("cacheguard.namespace", namespaceAsGiven());
    }

    /** It is empty if nothing gives one, which matters only to an adapter that shares a server. */
    String namespaceAsGiven() {
        return Stream.of(settings.namespace(), environment.getProperty("spring.application.name"))
                .filter(StringUtils::hasText)
                .findFirst()
                .orElseGet(() -> AutoConfigurationPackages.has(beans)
                        ? AutoConfigurationPackages.get(beans).get(0)
                        : "");
    }

    private LettuceConnectionFactory redisSettings() {
        return beans.getBeanProvider(LettuceConnectionFactory.class).getIfUnique(() -> {
            throw new InvalidConfigurationPropertyValueException(
                    "cacheguard.store",
                    settings.store(),
                    "Redis is reached with the settings of the application's LettuceConnectionFactory, but it has none, or several and no primary one");
        });
    }

    private void need(String className, String artifact) {
        if (!ClassUtils.isPresent(className, null)) {
            throw wrongLock("This lock needs the dependency " + artifact);
        }
    }

    private RuntimeException wrongLock(String reason) {
        return new InvalidConfigurationPropertyValueException(LOCK, settings.lockOrDefault(), reason);
    }

    /** In a class of their own, so that the optional libraries are loaded only when chosen. */
    private static final class Optionals {

        static LockProvider redisson(LettuceConnectionFactory redis, String namespace, Duration holdTime) {
            return RedissonLocks.connect(redis, namespace, holdTime);
        }

        static LockProvider zookeeper(String connectString, String namespace, Duration holdTime) {
            return ZooKeeperLocks.connect(connectString, namespace, holdTime);
        }
    }
}
