package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.zookeeper.ZooKeeperLocks;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.spring.codec.SpringCodecs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Opens the adapters that the settings name, and says which setting is wrong when it cannot. */
final class Adapters {

    /** The name of the store's bean, unless the application has a store of its own. */
    static final String STORE_BEAN = "cacheGuardStore";

    static final String SPRING_DATA_REDIS = "org.springframework.data.redis.connection.RedisConnectionFactory";

    private static final String LOCK = "cacheguard.lock";
    private static final String NAMESPACE = "cacheguard.namespace";
    private static final String LAST_RESORT_NAMESPACE = "application";

    private final CacheGuardProperties settings;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;

    /** Null without Spring Data Redis. */
    private final @Nullable ApplicationRedis redis;

    Adapters(CacheGuardProperties settings, ConfigurableListableBeanFactory beans, Environment environment) {
        this.settings = settings;
        this.beans = beans;
        this.environment = environment;
        this.redis = ClassUtils.isPresent(SPRING_DATA_REDIS, beans.getBeanClassLoader())
                ? new ApplicationRedis(beans)
                : null;
    }

    /**
     * Opens the store. If that is to be Redis and cannot be, an application that defines caches in code is stopped. Any
     * other gets an inert node on the in-process store, which guards nothing but can say why.
     */
    CacheStore store() {
        if (settings.store() == CacheGuardProperties.Store.LOCAL) {
            DataSize maxSize = settings.local().maxSize();
            return new LocalStore(maxSize != null ? maxSize.toBytes() : LocalStore.DEFAULT_MAX_BYTES, ticker(beans));
        }
        if (beans.getBeanProvider(Ticker.class).getIfAvailable() != null) {
            throw wrongStore("Redis cannot follow the application's Ticker bean, so that needs the local store");
        }
        Optional<String> refusal = whyInert();
        if (refusal.isEmpty()) {
            return requireNonNull(redis).connect(namespace());
        }
        if (new ApplicationBeans(beans).referToTheGuards()) {
            throw wrongStore(refusal.get());
        }
        return new LocalStore();
    }

    /** Returns why the node has no Redis although it is meant to. */
    Optional<String> whyInert() {
        if (!wantsRedis()) {
            return Optional.empty();
        }
        return redis != null
                ? redis.refusal()
                : Optional.of(
                        "The Redis store needs the dependency org.springframework.boot:spring-boot-starter-data-redis");
    }

    /** Returns the Redis that the store is meant to use, or null if the store is in-process or the application's own. */
    @Nullable
    ApplicationRedis redisOfTheStore() {
        return wantsRedis() ? redis : null;
    }

    private boolean wantsRedis() {
        return settings.store() == CacheGuardProperties.Store.REDIS && beans.containsBeanDefinition(STORE_BEAN);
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
        if (whyInert().isPresent()) {
            return new LocalLocks();
        }
        CacheGuardProperties.Lock lock = settings.lockOrDefault();
        if (store instanceof LocalStore && lock != CacheGuardProperties.Lock.LOCAL) {
            throw wrongLock("The local store shares nothing between nodes, so its lock must be local too");
        }
        Duration holdTime = settings.holdTimeOrDefault();
        return switch (lock) {
            case LOCAL -> new LocalLocks();
            case SETNX -> {
                if (!(store instanceof RedisStore redisStore)) {
                    throw wrongLock("The SET NX lock needs the Redis store");
                }
                yield redisStore.setNxLocks(holdTime);
            }
            case REDISSON -> {
                need("org.redisson.Redisson", "org.redisson:redisson");
                yield Optional.ofNullable(redis)
                        .flatMap(server -> server.redissonLocks(namespace(), holdTime))
                        .orElseThrow(
                                () -> wrongLock(
                                        "The Redisson lock takes the settings of the application's only or primary LettuceConnectionFactory, but there is none"));
            }
            case ZOOKEEPER -> {
                need("io.cacheguard.adapters.zookeeper.ZooKeeperLocks", "io.cacheguard:cacheguard-adapters-zookeeper");
                yield Optionals.zookeeper(settings.zookeeper(), namespace(), holdTime);
            }
        };
    }

    /** Spring's caches keep their own keys, so an application that has only those starts without a usable name too. */
    String namespace() {
        try {
            return Settings.name(NAMESPACE, namespaceAsGiven());
        } catch (IllegalArgumentException unusable) {
            if (StringUtils.hasText(settings.namespace()) || new ApplicationBeans(beans).referToTheGuards()) {
                throw unusable;
            }
            return LAST_RESORT_NAMESPACE;
        }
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

    private void need(String className, String artifact) {
        if (!ClassUtils.isPresent(className, null)) {
            throw wrongLock("This lock needs the dependency " + artifact);
        }
    }

    RuntimeException wrongStore(String reason) {
        return new InvalidConfigurationPropertyValueException("cacheguard.store", settings.store(), reason);
    }

    private RuntimeException wrongLock(String reason) {
        return new InvalidConfigurationPropertyValueException(LOCK, settings.lockOrDefault(), reason);
    }

    /** In a class of their own, so that the optional libraries are loaded only when chosen. */
    private static final class Optionals {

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
