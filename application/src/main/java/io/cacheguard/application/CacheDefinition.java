package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Primitives;
import io.cacheguard.application.codec.TextKeys;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Fallback;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.StalePolicy;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings of one cache. Each method refuses a bad value at once. {@link CachePolicy} explains the policies and
 * holds their defaults.
 */
public final class CacheDefinition<K, V> {

    public static final long DEFAULT_EXPECTED_KEYS = 100_000;
    public static final double DEFAULT_FALSE_POSITIVES = 0.01;
    public static final Duration DEFAULT_NEAR_TTL = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);

    private final CacheGuards guards;
    private final String name;
    private final Class<K> keyType;
    private final Type valueType;
    private Duration ttl = CachePolicy.DEFAULT.ttl();
    private Duration absentTtl = CachePolicy.DEFAULT.absentTtl();
    private double jitter = CachePolicy.DEFAULT.jitter();
    private Duration loadLimit = CachePolicy.DEFAULT.loadLimit();
    private Duration maxWait = CachePolicy.DEFAULT.maxWait();
    private long nearBytes = CachePolicy.DEFAULT.nearBytes();
    private Duration replicaLag = CachePolicy.DEFAULT.replicaLag();
    private boolean awaitAcknowledgements = CachePolicy.DEFAULT.awaitAcknowledgements();
    private boolean earlyRefresh = CachePolicy.DEFAULT.earlyRefresh();
    private int maxAbsences = CachePolicy.DEFAULT.maxAbsences();
    private StalePolicy stale = CachePolicy.DEFAULT.stale();
    private CacheSpec.Expiry<V> expiry = new CacheSpec.Expiry<>(Optional.empty(), Optional.empty());
    private OriginLimit originLimit = OriginLimit.builder().build();
    private Optional<Fallback<K, V>> fallback = Optional.empty();
    private Optional<KeySource<K>> allKeys = Optional.empty();
    private long expectedKeys = DEFAULT_EXPECTED_KEYS;
    private double falsePositives = DEFAULT_FALSE_POSITIVES;
    private Optional<CacheSpec.Pinning<K>> pinning = Optional.empty();
    private boolean immutable;
    private boolean ttlIsSet;
    private boolean waitIsSet;
    private boolean limitIsSet;
    private Duration nearTtl = DEFAULT_NEAR_TTL;
    private KeyScope keyScope;
    private CacheSpec.Modes modes = new CacheSpec.Modes(0, false);
    private final Set<WriteSource<K>> writeSources = new LinkedHashSet<>();
    private @Nullable KeyCodec<K> keyCodec;
    private @Nullable ValueCodec<V> valueCodec;

    CacheDefinition(CacheGuards guards, String name, Class<K> keyType, Type valueType) {
        this.guards = guards;
        this.name = Settings.name("A cache's name", name);
        this.keyType = Primitives.wrap(keyType);
        this.valueType = requireNonNull(valueType, "valueType");
        this.keyScope = guards.keyScope();
    }

    public String name() {
        return name;
    }

    /** Sets the longest that a value stays cached. */
    public CacheDefinition<K, V> ttl(Duration ttl) {
        this.ttl = ttl;
        ttlIsSet = true;
        return checked();
    }

    /** Lets each value choose its TTL in place of {@link #ttl}. It is jittered; zero or less means not to cache the value, and null leaves it to {@link #ttl}. */
    public CacheDefinition<K, V> ttlByValue(Function<? super V, @Nullable Duration> ttl) {
        this.expiry = new CacheSpec.Expiry<>(Optional.of(ttl), expiry.end());
        return this;
    }

    /**
     * Lets each value say how long from now it stays true, like a sale that ends at noon. Its entry ends exactly then at the
     * latest: it is not jittered, refreshed early or served stale beyond that.
     */
    public CacheDefinition<K, V> endsAfter(Function<? super V, Duration> remaining) {
        this.expiry = new CacheSpec.Expiry<>(expiry.ttl(), Optional.of(remaining));
        return this;
    }

    /** Sets the longest that an absence stays cached, which is never longer than a value. */
    public CacheDefinition<K, V> absentTtl(Duration absentTtl) {
        this.absentTtl = absentTtl;
        return checked();
    }

    /** Sets the largest share by which a TTL is shortened at random; 0 for exact TTLs. */
    public CacheDefinition<K, V> jitter(double jitter) {
        this.jitter = jitter;
        return checked();
    }

    /** Sets the most absences that this node puts in the store during one {@link #absentTtl}. */
    public CacheDefinition<K, V> maxAbsences(int maxAbsences) {
        this.maxAbsences = maxAbsences;
        return checked();
    }

    /** Refuses keys that the origin does not have, by a Bloom filter of all that it has. */
    public CacheDefinition<K, V> keyFilter(KeySource<K> allKeys) {
        this.allKeys = Optional.of(requireNonNull(allKeys, "allKeys"));
        return this;
    }

    /** Like {@link #keyFilter(KeySource)}, with the filter's first size and the share of absent keys that it lets pass. */
    public CacheDefinition<K, V> keyFilter(KeySource<K> allKeys, long expectedKeys, double falsePositives) {
        return expectedKeys(expectedKeys).falsePositives(falsePositives).keyFilter(allKeys);
    }

    public boolean hasKeyFilter() {
        return allKeys.isPresent();
    }

    /** Sets the first size of the key filter, if there is one. */
    public CacheDefinition<K, V> expectedKeys(long expectedKeys) {
        checkArgument(
                expectedKeys >= 1 && expectedKeys <= KeyFilter.MAX_KEYS,
                "expectedKeys must be between 1 and %s, but is %s",
                KeyFilter.MAX_KEYS,
                expectedKeys);
        this.expectedKeys = expectedKeys;
        return this;
    }

    /** Sets the share of absent keys that the key filter, if there is one, lets pass. */
    public CacheDefinition<K, V> falsePositives(double falsePositives) {
        checkArgument(
                falsePositives >= 1e-6 && falsePositives < 1,
                "falsePositives must be at least 0.000001 and below 1, but is %s",
                falsePositives);
        this.falsePositives = falsePositives;
        return this;
    }

    /** With false, no caller reloads a busy key before it expires. */
    public CacheDefinition<K, V> earlyRefresh(boolean earlyRefresh) {
        this.earlyRefresh = earlyRefresh;
        return this;
    }

    /** Serves an expired entry for this long, as stale, while one node refreshes it in the background. */
    public CacheDefinition<K, V> grace(Duration grace) {
        this.stale = new StalePolicy(grace, stale.ifError(), stale.inOutage());
        return this;
    }

    /** Serves an entry that expired at most this long ago, as stale, if its load fails or is shed. */
    public CacheDefinition<K, V> staleIfError(Duration maxAge) {
        this.stale = new StalePolicy(stale.grace(), maxAge, stale.inOutage());
        return this;
    }

    /** Serves near copies for this long into an outage of the store, as stale: other nodes may have written since. */
    public CacheDefinition<K, V> staleInOutage(Duration maxAge) {
        this.stale = new StalePolicy(stale.grace(), stale.ifError(), maxAge);
        return this;
    }

    /**
     * Loads these keys {@linkplain CacheGuards#warmedUp at the start}, and has one node reload them on the schedule. Their
     * entries last from one refresh to the next, whatever the TTL. The source is read anew each time.
     */
    public CacheDefinition<K, V> pinned(KeySource<K> keys, Schedule refresh) {
        this.pinning =
                Optional.of(new CacheSpec.Pinning<>(requireNonNull(keys, "keys"), requireNonNull(refresh, "refresh")));
        return this;
    }

    /** Replaces this cache's own limit, which has the defaults, by one that other caches may share. */
    public CacheDefinition<K, V> originLimit(OriginLimit originLimit) {
        this.originLimit = requireNonNull(originLimit, "originLimit");
        limitIsSet = true;
        return this;
    }

    public OriginLimit originLimit() {
        return originLimit;
    }

    /** Answers by the fallback where a read would otherwise fail for want of the origin. */
    public CacheDefinition<K, V> fallback(Fallback<K, V> fallback) {
        this.fallback = Optional.of(fallback);
        return this;
    }

    /** Sets how long a load may keep others waiting before one of them loads instead. */
    public CacheDefinition<K, V> loadLimit(Duration loadLimit) {
        this.loadLimit = loadLimit;
        return checked();
    }

    /** Sets the longest that a call waits for the loads of others. */
    public CacheDefinition<K, V> maxWait(Duration maxWait) {
        this.maxWait = maxWait;
        waitIsSet = true;
        return checked();
    }

    /** Sets about the most heap that this node's copies take; 0 for no near cache. */
    public CacheDefinition<K, V> nearBytes(long nearBytes) {
        this.nearBytes = nearBytes;
        return checked();
    }

    /** Sets the longest that a near copy of a {@link SharedCache} is served before the store is asked again. */
    public CacheDefinition<K, V> nearTtl(Duration nearTtl) {
        this.nearTtl = Settings.duration("nearTtl", nearTtl);
        return this;
    }

    /**
     * Declares that no caller ever changes a value, so that all may share one near copy. Types that cannot be changed, such as
     * records of strings and numbers, need no such declaration.
     */
    public CacheDefinition<K, V> immutable() {
        return immutable(true);
    }

    /** Makes the declaration of {@link #immutable()}, or takes it back. */
    public CacheDefinition<K, V> immutable(boolean immutable) {
        this.immutable = immutable;
        return this;
    }

    /**
     * Says that the loader reads a replica that is at most this far behind. For so long after a write, what is loaded for its
     * key is not cached, and {@link CacheGuards#justWritten} is true in the loader.
     */
    public CacheDefinition<K, V> replicaLag(Duration replicaLag) {
        this.replicaLag = replicaLag;
        return checked();
    }

    /** With false, writes return without waiting for other nodes, which may then serve the old value for up to a lease. */
    public CacheDefinition<K, V> awaitAcknowledgements(boolean awaitAcknowledgements) {
        this.awaitAcknowledgements = awaitAcknowledgements;
        return this;
    }

    /** Compares this share of hits with the origin, in the background, to find writes that do not invalidate. */
    public CacheDefinition<K, V> audit(double share) {
        this.modes = new CacheSpec.Modes(Settings.share("audit", share), modes.bypass());
        return this;
    }

    /** With true, reads skip the cache and go to the origin, within its limit. Writes still invalidate. */
    public CacheDefinition<K, V> bypass(boolean bypass) {
        this.modes = new CacheSpec.Modes(modes.audit(), bypass);
        return this;
    }

    /** Replaces the node's key scope; {@link KeyScope#NONE} for a cache that all tenants share. */
    public CacheDefinition<K, V> keyScope(KeyScope keyScope) {
        this.keyScope = requireNonNull(keyScope, "keyScope");
        return this;
    }

    /** Lets the source invalidate this cache. A loader that is a {@link WriteSource} need not be named here. */
    public CacheDefinition<K, V> invalidatedBy(WriteSource<K> source) {
        writeSources.add(requireNonNull(source, "source"));
        return this;
    }

    /** Sets how keys become text. Needed only for keys that {@link TextKeys} does not cover. */
    public CacheDefinition<K, V> keyCodec(KeyCodec<K> keyCodec) {
        this.keyCodec = requireNonNull(keyCodec, "keyCodec");
        return this;
    }

    /** Replaces the node's codec for this cache's values. */
    public CacheDefinition<K, V> valueCodec(ValueCodec<V> valueCodec) {
        this.valueCodec = requireNonNull(valueCodec, "valueCodec");
        return this;
    }

    /**
     * Makes the cache, with the loader for calls that bring none.
     *
     * @throws IllegalArgumentException if the name is taken on this node, or the key type needs a {@link #keyCodec}
     */
    public CacheGuard<K, V> build(Loader<K, V> loader) {
        return finish(requireNonNull(loader, "loader"), true);
    }

    /** Like {@link #build(Loader)}, for a cache whose reads all bring their own loader. */
    public CacheGuard<K, V> build() {
        return finish(
                key -> {
                    throw new IllegalStateException(
                            "Cache '%s' has no loader, so each read must bring one".formatted(name));
                },
                false);
    }

    /** Lets the customizers define a shared cache, whose owner's TTL comes between their defaults and their overrides. */
    SharedSettings shared() {
        nearBytes = 0;
        maxWait = SharedSettings.DEFAULT_MAX_WAIT;
        guards.customizers().forEach(customizer -> customizer.defaults(this));
        Duration defaultTtl = ttlIsSet ? ttl : Duration.ZERO;
        ttlIsSet = false;
        guards.customizers().forEach(customizer -> customizer.overrides(this));
        if (allKeys.isPresent()
                || pinning.isPresent()
                || fallback.isPresent()
                || !writeSources.isEmpty()
                || keyCodec != null
                || valueCodec != null
                || expiry.ttl().isPresent()
                || expiry.end().isPresent()) {
            LOG.warn(
                    "Cache '{}' is not defined in code, so the functions and codecs that a customizer gives it are not used",
                    name);
        }
        return new SharedSettings(
                policy(),
                defaultTtl,
                ttlIsSet ? ttl : Duration.ZERO,
                nearTtl,
                waitIsSet,
                originLimit,
                limitIsSet,
                immutable,
                keyScope,
                modes);
    }

    private CacheGuard<K, V> finish(Loader<K, V> loader, boolean loads) {
        guards.customizers().forEach(customizer -> customizer.overrides(this));
        Keys<K> keys = new Keys<>(name, keyType, keyCodec != null ? keyCodec : TextKeys.of(keyType), keyScope);
        ValueCodec<V> values = valueCodec != null ? valueCodec : guards.codecs().forType(valueType);
        Optional<CacheSpec.Filter<K>> filter =
                allKeys.map(source -> new CacheSpec.Filter<>(source, expectedKeys, falsePositives));
        boolean shared = immutable || Immutability.of(valueType);
        checkArgument(
                nearBytes > 0 || stale.inOutage().isZero(), "staleInOutage serves near copies, but nearBytes is 0");
        checkArgument(loads || pinning.isEmpty(), "pinned keys need a loader, but cache '%s' has none", name);
        checkArgument(
                !keys.scoped() || (filter.isEmpty() && pinning.isEmpty()),
                "keyScope cannot be combined with a key filter or pinned keys, which are read in no scope; cache '%s' has both",
                name);
        CacheSpec.Origin<K, V> origin =
                new CacheSpec.Origin<>(loader, loads, originLimit, fallback, sourcesWith(loader));
        return guards.register(
                new CacheSpec<>(name, policy(), keys, values, shared, expiry, origin, filter, pinning, modes));
    }

    @SuppressWarnings("unchecked") // A loader of some keys can only report those keys.
    private List<WriteSource<K>> sourcesWith(Loader<K, V> loader) {
        Set<WriteSource<K>> sources = new LinkedHashSet<>(writeSources);
        if (loader instanceof WriteSource<?> source) {
            sources.add((WriteSource<K>) source);
        }
        return List.copyOf(sources);
    }

    private CacheDefinition<K, V> checked() {
        policy();
        return this;
    }

    private CachePolicy policy() {
        return new CachePolicy(
                ttl,
                absentTtl,
                jitter,
                earlyRefresh,
                maxAbsences,
                loadLimit,
                maxWait,
                nearBytes,
                replicaLag,
                awaitAcknowledgements,
                stale);
    }
}
