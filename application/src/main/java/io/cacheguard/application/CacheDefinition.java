package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Primitives;
import io.cacheguard.application.codec.TextKeys;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.time.Duration;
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
        return guards.register(
                new CacheSpec<>(name, policy(), keyType, keys, values, requireNonNull(loader, "loader")));
    }

    private CacheDefinition<K, V> checked() {
        policy();
        return this;
    }

    private CachePolicy policy() {
        return new CachePolicy(ttl, absentTtl, jitter, loadLimit, maxWait);
    }
}
