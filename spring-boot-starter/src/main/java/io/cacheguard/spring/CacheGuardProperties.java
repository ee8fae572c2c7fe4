package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code cacheguard.*} settings.
 *
 * @param store where entries are kept
 * @param lock which lock lets one node load while the others wait; by default setnx with the Redis store, and local with
 *     the local one
 * @param namespace what keeps this application and environment apart from others on the same servers; by default
 *     spring.application.name, or else the application's package
 * @param holdTime how long the lock of a node that died stays taken
 * @param backendTimeout how long a call waits for the store or the lock before it goes on without
 * @param lease how long a node trusts its own copies without hearing from the store, and so how long a node that died
 *     delays writers
 * @param local the in-process store
 * @param zookeeper the ZooKeeper lock
 */
@ConfigurationProperties("cacheguard")
record CacheGuardProperties(
        @DefaultValue("redis") Store store,
        @Nullable Lock lock,
        @Nullable String namespace,
        @Nullable Duration holdTime,
        @Nullable Duration backendTimeout,
        @Nullable Duration lease,
        @DefaultValue Local local,
        @DefaultValue Zookeeper zookeeper) {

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

    /** @param connectString the servers, as host:port,host:port */
    record Zookeeper(@DefaultValue("127.0.0.1:2181") String connectString) {}

    Lock lockOrDefault() {
        return Objects.requireNonNullElse(lock, store == Store.REDIS ? Lock.SETNX : Lock.LOCAL);
    }

    Duration holdTimeOrDefault() {
        return Settings.duration(
                "cacheguard.hold-time", Objects.requireNonNullElse(holdTime, LockProvider.DEFAULT_HOLD_TIME));
    }

    Duration leaseOrDefault() {
        return Settings.duration("cacheguard.lease", Objects.requireNonNullElse(lease, CacheGuards.DEFAULT_LEASE));
    }

    Duration backendTimeoutOrDefault() {
        return Settings.duration(
                "cacheguard.backend-timeout",
                Objects.requireNonNullElse(backendTimeout, CacheGuards.DEFAULT_BACKEND_TIMEOUT));
    }
}
