package io.cacheguard.spring;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.redisson.RedissonLocks;
import io.cacheguard.adapters.zookeeper.ZooKeeperLocks;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.spring.codec.SpringCodecs;
import java.time.Duration;
import java.util.List;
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
                new LocalStore(maxSize != null ? maxSize.toBytes() : LocalStore.DEFAULT_MAX_BYTES, ticker(beans));
            case REDIS -> {
                if (beans.getBeanProvider(Ticker.class).getIfAvailable() != null) {
                    throw wrongStore(
                            "Redis cannot follow the application's Ticker bean, so that needs the local store");
                }
                yield RedisStore.connect(redisSettings(), namespace());
            }
        };
    }

    /** Returns the one clock of the guards, their transactions and the local store. */
    static Ticker ticker(BeanFactory beans) {
        return beans.getBeanProvider(Ticker.class).getIfAvailable(Ticker::system);
    }

    ValueCodecs codecs(ClassLoader loader) {
        Stream<String> added = settings.packages().stream().map(String::strip).filter(StringUtils::hasText);
        return SpringCodecs.values(Stream.concat(packages().stream(), added).toList(), loader);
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
                yield Optionals.zookeeper(settings.zookeeper(), namespace(), holdTime);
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
                .or(() -> packages().stream().findFirst())
                .orElse("");
    }

    private List<String> packages() {
        return AutoConfigurationPackages.has(beans) ? AutoConfigurationPackages.get(beans) : List.of();
    }

    private LettuceConnectionFactory redisSettings() {
        return beans.getBeanProvider(LettuceConnectionFactory.class).getIfUnique(() -> {
            throw wrongStore(
                    "Redis is reached with the settings of the application's LettuceConnectionFactory, but it has none, or several and no primary one");
        });
    }

    private void need(String className, String artifact) {
        if (!ClassUtils.isPresent(className, null)) {
            throw wrongLock("This lock needs the dependency " + artifact);
        }
    }

    private RuntimeException wrongStore(String reason) {
        return new InvalidConfigurationPropertyValueException("cacheguard.store", settings.store(), reason);
    }

    private RuntimeException wrongLock(String reason) {
        return new InvalidConfigurationPropertyValueException(LOCK, settings.lockOrDefault(), reason);
    }

    /** In a class of their own, so that the optional libraries are loaded only when chosen. */
    private static final class Optionals {

        static LockProvider redisson(LettuceConnectionFactory redis, String namespace, Duration holdTime) {
            return RedissonLocks.connect(redis, namespace, holdTime);
        }

        static LockProvider zookeeper(CacheGuardProperties.Zookeeper servers, String namespace, Duration holdTime) {
            String username = servers.username();
            String password = servers.password();
            if (username == null && password == null) {
                return ZooKeeperLocks.connect(servers.connectString(), namespace, holdTime);
            } else if (username == null || password == null) {
                throw new InvalidConfigurationPropertyValueException(
                        "cacheguard.zookeeper." + (username == null ? "username" : "password"),
                        null,
                        "A username and a password go together");
            }
            return ZooKeeperLocks.connect(servers.connectString(), namespace, holdTime, username.strip(), password);
        }
    }
}
