package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.unit.DataSize;

/**
 * The {@code cacheguard.*} settings of a node. Durations are bound as text, since Boot's conversion refuses a stray space.
 *
 * @param enabled whether the starter does anything at all
 * @param store where entries are kept
 * @param lock which lock lets one node load while the others wait; by default setnx with the Redis store, and local with
 *     the local one
 * @param namespace what keeps this application and environment apart from others on the same servers; by default
 *     spring.application.name, or else the application's package
 * @param holdTime how long the lock of a node that died stays taken
 * @param backendTimeout how long a call waits for the store or the lock before it goes on without
 * @param lease how long a node trusts its own copies without hearing from the store, and so how long a node that died
 *     delays writers
 * @param warmUpTimeout the longest that readiness waits for pinned keys to be warmed
 * @param packages further packages whose classes may be read from the store where the declared type leaves the class open
 * @param local the in-process store
 * @param zookeeper the ZooKeeper lock
 */
@ConfigurationProperties("cacheguard")
record CacheGuardProperties(
        @Nullable Boolean enabled,
        @DefaultValue("redis") Store store,
        @Nullable Lock lock,
        @Nullable String namespace,
        @Nullable String holdTime,
        @Nullable String backendTimeout,
        @Nullable String lease,
        @Nullable String warmUpTimeout,
        @DefaultValue List<String> packages,
        @DefaultValue Local local,
        @DefaultValue Zookeeper zookeeper) {

    private static final Duration DEFAULT_WARM_UP_TIMEOUT = Duration.ofMinutes(1);

    enum Store {
        REDIS,
        LOCAL
    }

    enum Lock {
        SETNX,
        REDISSON,
        ZOOKEEPER,
        LOCAL
    }

    /** @param maxSize the most memory that the in-process store takes */
    record Local(@Nullable DataSize maxSize) {}

    /**
     * The ZooKeeper lock.
     *
     * @param connectString the servers, as host:port,host:port
     * @param username with the password, for ZooKeeper's digest scheme
     */
    record Zookeeper(
            @DefaultValue("127.0.0.1:2181") String connectString,
            @Nullable String username,
            @Nullable String password) {}

    Lock lockOrDefault() {
        return Objects.requireNonNullElse(lock, store == Store.REDIS ? Lock.SETNX : Lock.LOCAL);
    }

    Duration holdTimeOrDefault() {
        return duration("cacheguard.hold-time", holdTime, LockProvider.DEFAULT_HOLD_TIME);
    }

    Duration leaseOrDefault() {
        return duration("cacheguard.lease", lease, CacheGuards.DEFAULT_LEASE);
    }

    Duration backendTimeoutOrDefault() {
        return duration("cacheguard.backend-timeout", backendTimeout, CacheGuards.DEFAULT_BACKEND_TIMEOUT);
    }

    Duration warmUpTimeoutOrDefault() {
        return duration("cacheguard.warm-up-timeout", warmUpTimeout, DEFAULT_WARM_UP_TIMEOUT);
    }

    private static Duration duration(String property, @Nullable String text, Duration byDefault) {
        if (text == null || text.isBlank()) {
            return byDefault;
        }
        try {
            return Settings.duration("It", DurationStyle.detectAndParse(text.strip()));
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException(property, text, e.getMessage());
        }
    }
}
