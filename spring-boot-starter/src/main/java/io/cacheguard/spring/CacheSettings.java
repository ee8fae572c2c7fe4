package io.cacheguard.spring;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.domain.KeyScope;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * What {@code cacheguard.defaults} or an entry of {@code cacheguard.caches} can set. Null means not set. An IDE takes
 * the settings of an entry, and their descriptions, from here.
 *
 * @param enabled whether one of Spring's caches is guarded; a cache defined in code always is
 * @param ttl the longest that a value stays fresh
 * @param absentTtl the longest that an absence stays fresh
 * @param jitter the largest share by which a TTL is shortened at random
 * @param maxAbsences the most absences that a node stores during one absent-ttl
 * @param earlyRefresh whether one caller reloads a busy key before it expires
 * @param nearSize about the most heap that this node's copies take
 * @param nearTtl how long a near copy of one of Spring's entries is served before it is checked against Redis
 * @param immutable whether callers may share one near copy, whatever its type
 * @param awaitAcknowledgements whether a write waits until the other nodes have dropped their copies
 * @param loadLimit how long a load may keep others waiting
 * @param maxWait the longest that a call waits for the loads of others
 * @param replicaLag how far the loader's data may be behind
 * @param grace how long an expired entry is served while it is refreshed
 * @param staleIfError how long an expired entry stands in for a load that fails
 * @param staleInOutage how long near copies are served into an outage of the store
 * @param audit the share of hits that are compared with the origin
 * @param bypass whether every read goes to the origin
 * @param scoped whether the key scope is part of each key
 * @param sharedLimit the entry of cacheguard.shared-limits that is this cache's origin limit
 * @param originLimit an origin limit of the cache's own
 * @param keyFilter the size of the key filter, whose source only code can give
 */
record CacheSettings(
        @Nullable Boolean enabled,
        @Nullable Duration ttl,
        @Nullable Duration absentTtl,
        @Nullable Double jitter,
        @Nullable Integer maxAbsences,
        @Nullable Boolean earlyRefresh,
        @Nullable DataSize nearSize,
        @Nullable Duration nearTtl,
        @Nullable Boolean immutable,
        @Nullable Boolean awaitAcknowledgements,
        @Nullable Duration loadLimit,
        @Nullable Duration maxWait,
        @Nullable Duration replicaLag,
        @Nullable Duration grace,
        @Nullable Duration staleIfError,
        @Nullable Duration staleInOutage,
        @Nullable Double audit,
        @Nullable Boolean bypass,
        @Nullable Boolean scoped,
        @Nullable String sharedLimit,
        @Nullable LimitSettings originLimit,
        @DefaultValue KeyFilter keyFilter) {

    /**
     * The size of a key filter.
     *
     * @param expectedKeys how many keys it holds before it first grows
     * @param falsePositives the share of absent keys that it lets pass
     */
    record KeyFilter(@Nullable Long expectedKeys, @Nullable Double falsePositives) {}

    /** Sets all but the origin limit, which may be another section's. */
    void applyTo(CacheDefinition<?, ?> cache, Section section, KeyScope scope) {
        section.apply("ttl", ttl, cache::ttl);
        section.apply("absent-ttl", absentTtl, cache::absentTtl);
        section.apply("jitter", jitter, cache::jitter);
        section.apply("max-absences", maxAbsences, cache::maxAbsences);
        section.apply("early-refresh", earlyRefresh, cache::earlyRefresh);
        section.apply("near-size", nearSize, size -> cache.nearBytes(size.toBytes()));
        section.apply("near-ttl", nearTtl, cache::nearTtl);
        section.apply("immutable", immutable, cache::immutable);
        section.apply("await-acknowledgements", awaitAcknowledgements, cache::awaitAcknowledgements);
        section.apply("load-limit", loadLimit, cache::loadLimit);
        section.apply("max-wait", maxWait, cache::maxWait);
        section.apply("replica-lag", replicaLag, cache::replicaLag);
        section.apply("grace", grace, cache::grace);
        section.apply("stale-if-error", staleIfError, cache::staleIfError);
        section.apply("stale-in-outage", staleInOutage, cache::staleInOutage);
        section.apply("key-filter.expected-keys", keyFilter.expectedKeys(), cache::expectedKeys);
        section.apply("key-filter.false-positives", keyFilter.falsePositives(), cache::falsePositives);
        section.apply("audit", audit, cache::audit);
        section.apply("bypass", bypass, cache::bypass);
        section.apply("scoped", scoped, on -> cache.keyScope(on ? scope : KeyScope.NONE));
    }

    void refuseContradictions(Section section) {
        if (staleInOutage != null && !staleInOutage.isZero() && nearSize != null && nearSize.toBytes() == 0) {
            throw section.get("stale-in-outage")
                    .refused("It serves near copies, but %s is 0"
                            .formatted(section.get("near-size").name()));
        }
    }
}
