package io.cacheguard.spring.cache;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/** A guard as one cache manager's settings show it. */
final class CacheView {

    private static final Logger LOG = LoggerFactory.getLogger(CacheView.class);

    final CacheGuards node;
    final CacheGuard<Object, Cached> guard;
    final RedisSettings settings;

    /** Whether an asynchronous load begins on its caller's thread, or else in that thread's context. */
    final boolean loadsKeepContext;

    final @Nullable FormerCache former;

    private final Formats formats;
    private final KeyCodec<Object> keys;
    private final Function<ResolvableType, ValueCodec<Object>> codecs;
    private final Optional<SerializationPair<Object>> serializer;
    private final boolean ownTtl;

    private final Map<ResolvableType, Formats.Format> byType = new ConcurrentHashMap<>();
    private final RecentKeys recent = new RecentKeys();
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    CacheView(
            CacheGuards node,
            GuardedCaches.Shared shared,
            RedisSettings settings,
            KeyCodec<Object> keys,
            Function<ResolvableType, ValueCodec<Object>> codecs,
            boolean carriesContext,
            @Nullable FormerCache former) {
        this.node = node;
        this.guard = shared.guard();
        this.formats = shared.formats();
        this.settings = settings;
        this.keys = keys;
        this.codecs = codecs;
        this.former = former;
        this.loadsKeepContext = carriesContext || !node.keyScope().equals(KeyScope.NONE);
        this.serializer = settings.serializer();
        this.ownTtl = settings.fixedTtl().isEmpty() || !settings.fixedTtl().equals(shared.ttl());
        format(Formats.ANY);
    }

    String name() {
        return settings.name();
    }

    /** Returns what the guard knows the key as, or null if nothing can be cached under it. */
    @Nullable
    Object identify(Object key, String prefix) {
        Object id = settings.identify(key, prefix);
        if (id instanceof Long
                || id instanceof Integer
                || (id instanceof String text && text.length() < CacheKey.MAX_LENGTH / 8)) {
            return id;
        }
        CacheKeys.Encoded known = recent.find(id);
        if (known != null) {
            return known;
        }
        try {
            CacheKeys.Encoded text = new CacheKeys.Encoded(new CacheKey(name(), keys.encode(id)).text());
            recent.add(id, text);
            return text;
        } catch (IllegalArgumentException unfit) {
            warnOnce("has a key under which nothing is cached", unfit.getMessage());
            return null;
        }
    }

    Formats.Format format(ResolvableType declared) {
        Formats.Format known = byType.get(declared);
        return known != null ? known : byType.computeIfAbsent(declared, type -> formats.add(type, codec(type)));
    }

    /** Returns the format for a value that no method has declared. A method's serves best, since it knows the class. */
    Formats.Format formatOf(@Nullable Object value) {
        return byType.values().stream()
                .filter(format -> value != null
                        && format.declared().toClass().equals(value.getClass())
                        && !format.declared().hasGenerics())
                .findAny()
                .orElseGet(() -> format(Formats.ANY));
    }

    Optional<Cached> wrap(Object key, @Nullable Object value, Formats.Format format) {
        return value == null
                ? Optional.empty()
                : Optional.of(new Cached(format.id(), value, ownTtl ? settings.ttl(key, value) : null));
    }

    boolean takes(@Nullable Object value) {
        return value != null || settings.cachesNull();
    }

    /** Tells whether the entry can be a result of the declared type. It cannot if two methods use one key. */
    boolean fits(Optional<Cached> entry, ResolvableType declared) {
        if (entry.isEmpty() ? !declared.toClass().isPrimitive() : formats.mayReturn(format(declared), entry.get())) {
            return true;
        }
        warnOnce("holds values of different types under one key, so a call was not served from it", declared);
        return false;
    }

    private ValueCodec<Object> codec(ResolvableType type) {
        ValueCodec<Object> own = codecs.apply(type);
        return serializer
                .<ValueCodec<Object>>map(given -> new SerializerCodec(given, "serializer\n" + own.schema()))
                .orElse(own);
    }

    void warnOnce(String what, @Nullable Object detail) {
        if (warned.add(what)) {
            LOG.warn("Cache '{}' {}: {}. Later cases are not logged.", name(), what, detail);
        }
    }
}
