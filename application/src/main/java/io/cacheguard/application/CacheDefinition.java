package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Primitives;
import io.cacheguard.application.codec.TextKeys;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache. Each method refuses a bad value at once. {@link CachePolicy} explains the policies and
 * holds their defaults.
 */
public final class CacheDefinition<K, V> {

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
    private boolean immutable;
    private final Set<WriteSource<K>> writeSources = new LinkedHashSet<>();
    private @Nullable KeyCodec<K> keyCodec;
    private @Nullable ValueCodec<V> valueCodec;

    CacheDefinition(CacheGuards guards, String name, Class<K> keyType, Type valueType) {
        this.guards = guards;
        this.name = Settings.name("A cache's name", name);
        this.keyType = Primitives.wrap(keyType);
        this.valueType = requireNonNull(valueType, "valueType");
    }

    /** Sets the longest that a value stays cached. */
    public CacheDefinition<K, V> ttl(Duration ttl) {
        this.ttl = ttl;
        return checked();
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

    /** Sets how long a load may keep others waiting before one of them loads instead. */
    public CacheDefinition<K, V> loadLimit(Duration loadLimit) {
        this.loadLimit = loadLimit;
        return checked();
    }

    /** Sets the longest that a call waits for the loads of others. */
    public CacheDefinition<K, V> maxWait(Duration maxWait) {
        this.maxWait = maxWait;
        return checked();
    }

    /** Sets about the most heap that this node's copies take; 0 for no near cache. */
    public CacheDefinition<K, V> nearBytes(long nearBytes) {
        this.nearBytes = nearBytes;
        return checked();
    }

    /**
     * Declares that no caller ever changes a value, so that all may share one near copy. Types that cannot be changed, such as
     * records of strings and numbers, need no such declaration.
     */
    public CacheDefinition<K, V> immutable() {
        this.immutable = true;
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
        KeyCodec<K> keys = keyCodec != null ? keyCodec : TextKeys.of(keyType);
        ValueCodec<V> values = valueCodec != null ? valueCodec : guards.codecs().forType(valueType);
        boolean shared = immutable || Immutability.of(valueType);
        return guards.register(new CacheSpec<>(
                name, policy(), keyType, keys, values, shared, requireNonNull(loader, "loader"), sourcesWith(loader)));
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
                ttl, absentTtl, jitter, loadLimit, maxWait, nearBytes, replicaLag, awaitAcknowledgements);
    }
}
