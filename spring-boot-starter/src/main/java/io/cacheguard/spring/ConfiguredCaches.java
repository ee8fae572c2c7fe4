package io.cacheguard.spring;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheCustomizer;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.spring.Meaning.Scope;
import io.cacheguard.spring.Vocabulary.Guess;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Puts {@code cacheguard.defaults} beneath the code's settings of each cache, and {@code cacheguard.caches} over them. */
final class ConfiguredCaches {

    private static final String OWN_LIMIT = "origin-limit";
    private static final String SHARED_LIMIT = "shared-limit";

    private final List<Guess> properties;
    private final Section defaults;
    private final Map<Section, OriginLimit> sharedLimits = new ConcurrentHashMap<>();

    private ConfiguredCaches(List<Guess> properties) {
        this.properties = properties;
        this.defaults = Section.of(in(Scope.DEFAULTS));
    }

    /** Refuses whatever is wrong now, rather than when its cache is first used. */
    static ConfiguredCaches checked(List<Guess> properties) {
        ConfiguredCaches configured = new ConfiguredCaches(properties);
        if (properties.stream().anyMatch(property -> property.meaning().scope() != Scope.NODE)) {
            configured.rehearse();
        }
        return configured;
    }

    /** @param keyScope what {@code scoped=true} stands for */
    CacheCustomizer customizer(KeyScope keyScope) {
        return new CacheCustomizer() {
            @Override
            public void defaults(CacheDefinition<?, ?> cache) {
                apply(defaults, cache, keyScope);
            }

            @Override
            public void overrides(CacheDefinition<?, ?> cache) {
                Section own = sectionOf(Scope.CACHE, cache.name());
                apply(own, cache, keyScope);
                Section filter = own.group("key-filter");
                if (!filter.isEmpty() && !cache.hasKeyFilter()) {
                    throw new IllegalArgumentException("The code of cache '%s' gives no keyFilter for %s to size"
                            .formatted(cache.name(), filter.names()));
                }
            }
        };
    }

    boolean isEnabled(String cache) {
        Section effective = sectionOf(Scope.CACHE, cache).over(defaults);
        // Binding is slow, and an application may have a cache for each of its tenants.
        return !effective.properties().containsKey("enabled")
                || !Boolean.FALSE.equals(effective.bind(CacheSettings.class).enabled());
    }

    boolean hasOwnSettings(String cache) {
        return !sectionOf(Scope.CACHE, cache).isEmpty();
    }

    /** Returns the names of the properties under {@code cacheguard.caches} that belong to none of these caches. */
    List<String> matchingNoneOf(Collection<String> caches) {
        return in(Scope.CACHE)
                .filter(property -> caches.stream().noneMatch(property.meaning()::belongsTo))
                .map(property -> property.written().name())
                .distinct()
                .toList();
    }

    /** The engine owns the limits of each setting, so all are tried on definitions that are never built. */
    private void rehearse() {
        try (CacheGuards stage = CacheGuards.builder(new LocalStore(), new LocalLocks())
                .time(Ticker.system(), (delay, task) -> () -> {})
                .build()) {
            CacheDefinition<?, ?> cache = stage.define("rehearsal", String.class, String.class);
            owners(Scope.SHARED_LIMIT).forEach(name -> LimitSettings.limitOf(sectionOf(Scope.SHARED_LIMIT, name)));
            apply(defaults, cache, KeyScope.NONE);
            owners(Scope.CACHE).forEach(name -> apply(sectionOf(Scope.CACHE, name), cache, KeyScope.NONE));
        }
    }

    private void apply(Section section, CacheDefinition<?, ?> cache, KeyScope keyScope) {
        CacheSettings settings = section.bind(CacheSettings.class);
        settings.applyTo(cache, section, keyScope);
        Section effective = section.over(defaults);
        effective.bind(CacheSettings.class).refuseContradictions(effective);

        Section ownLimit = section.group(OWN_LIMIT);
        if (settings.sharedLimit() != null) {
            cache.originLimit(sharedLimit(section.get(SHARED_LIMIT), ownLimit));
        } else if (!ownLimit.isEmpty()) {
            cache.originLimit(LimitSettings.limitOf(ownLimit, cache.originLimit().toBuilder()));
        }
    }

    private OriginLimit sharedLimit(Written reference, Section ownLimit) {
        if (!ownLimit.isEmpty()) {
            throw reference.refused("A cache has a shared limit or its own, but there is also " + ownLimit.names());
        }
        Section limit = sectionOf(Scope.SHARED_LIMIT, reference.value());
        if (limit.isEmpty()) {
            throw reference.refused("cacheguard.shared-limits has no such entry, only " + owners(Scope.SHARED_LIMIT));
        }
        return sharedLimits.computeIfAbsent(limit, LimitSettings::limitOf);
    }

    private Section sectionOf(Scope scope, String owner) {
        return Section.of(in(scope).filter(property -> property.meaning().belongsTo(owner)));
    }

    private List<String> owners(Scope scope) {
        return in(scope)
                .map(property -> property.meaning().ownerName())
                .distinct()
                .toList();
    }

    private Stream<Guess> in(Scope scope) {
        return properties.stream().filter(property -> property.meaning().scope() == scope);
    }
}
