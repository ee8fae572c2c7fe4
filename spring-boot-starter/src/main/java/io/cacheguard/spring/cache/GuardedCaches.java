package io.cacheguard.spring.cache;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.task.TaskDecorator;

/** The guards behind Spring's caches: one for each name, however many managers have a cache of that name. */
final class GuardedCaches {

    /** @param ttl what the guard was defined with */
    record Shared(CacheGuard<Object, Cached> guard, Formats formats, Optional<Duration> ttl) {}

    private final ObjectProvider<CacheGuards> guards;
    private final ObjectProvider<TaskDecorator> decorators;
    private final ValueCodecs codecs;
    private final KeyCodec<Object> keys;
    private final Map<String, Shared> byName = new HashMap<>();
    private final Map<String, Set<ResolvableType>> declared = new HashMap<>();
    private final List<CacheView> views = new ArrayList<>();
    private final Map<ResolvableType, ValueCodec<Object>> codecsByType = new ConcurrentHashMap<>();

    GuardedCaches(
            ObjectProvider<CacheGuards> guards,
            ObjectProvider<TaskDecorator> decorators,
            ValueCodecs codecs,
            KeyCodec<Object> keys) {
        this.guards = guards;
        this.decorators = decorators;
        this.codecs = codecs;
        this.keys = new CacheKeys(keys);
    }

    /** @param former the cache that writes are to evict from as well */
    CacheView view(RedisSettings settings, @Nullable FormerCache former) {
        // Outside the lock, since it may create beans.
        CacheGuards node = guards.getObject();
        boolean carriesContext = decorators.getIfUnique() != null;
        synchronized (this) {
            Shared shared = byName.computeIfAbsent(settings.name(), _ -> define(node, settings));
            CacheView view = new CacheView(node, shared, settings, keys, this::codec, carriesContext, former);
            declared.getOrDefault(settings.name(), Set.of()).forEach(view::format);
            views.add(view);
            return view;
        }
    }

    /** Lets this node read what a method has cached on another, before the method is first called here. */
    synchronized void declare(String cache, ResolvableType type) {
        declared.computeIfAbsent(cache, _ -> new HashSet<>()).add(type);
        views.stream().filter(view -> view.name().equals(cache)).forEach(view -> view.format(type));
    }

    private ValueCodec<Object> codec(ResolvableType type) {
        return codecsByType.computeIfAbsent(type, _ -> codecs.forType(type.getType()));
    }

    private Shared define(CacheGuards node, RedisSettings settings) {
        Formats formats = new Formats();
        CacheDefinition<Object, Cached> definition = node.define(settings.name(), Object.class, Cached.class)
                .keyCodec(keys)
                .valueCodec(formats)
                .ttlByValue(Cached::ttl);
        settings.fixedTtl().ifPresent(definition::ttl);
        return new Shared(definition.build(), formats, settings.fixedTtl());
    }
}
