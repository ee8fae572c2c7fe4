package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.SharedCache;
import io.cacheguard.application.SharedCaches;
import io.cacheguard.application.SharedCaller;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.spring.CacheTable;
import io.cacheguard.spring.GuardedRedis;
import io.cacheguard.spring.StoreCheck;
import io.cacheguard.spring.async.BackgroundWrites;
import io.cacheguard.spring.codec.CompactSerializer;
import io.cacheguard.spring.operations.SpringCacheOwner;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.AbstractCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.core.task.TaskDecorator;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.function.SingletonSupplier;

/** Decides which of Spring's caches are guarded, gives those their {@link GuardedWriter}, and remembers why the others are not. */
final class GuardedCaches {

    /** So many caches have meters and settings of their own. The others share one name. */
    private static final int MAX_NAMES = 200;

    private static final Logger LOG = LoggerFactory.getLogger(GuardedCaches.class);
    private static final String OTHERS = "(others)";

    final BackgroundWrites background = new BackgroundWrites();
    final CacheTable table = new CacheTable(this::reasonForAll);
    private final BeanFactory beans;
    private final Supplier<GuardedRedis> redis;
    final Supplier<CompactSerializer> compact;
    private final Supplier<Optional<TaskDecorator>> decorator;
    private final Supplier<Boolean> scoped;
    private final Set<Type> declared = ConcurrentHashMap.newKeySet();
    private final Set<String> loadedNames = ConcurrentHashMap.newKeySet();
    private final Set<Object> seen = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    /** The caches that an operator can reach, and whose switches hold, before their first call. */
    private final Map<String, Supplier<@Nullable RedisCache>> definedAtStart = new ConcurrentHashMap<>();

    private final Map<String, SharedCache> guards = new HashMap<>();

    private volatile @Nullable RedisConnectionFactory factory;
    private volatile @Nullable StoreCheck store;
    private volatile @Nullable String reasonForAll;

    GuardedCaches(BeanFactory beans) {
        this.beans = beans;
        this.redis = SingletonSupplier.of(() -> beans.getBean(GuardedRedis.class));
        this.decorator = SingletonSupplier.of(() ->
                Optional.ofNullable(beans.getBeanProvider(TaskDecorator.class).getIfUnique()));
        this.scoped = SingletonSupplier.of(
                () -> beans.getBeanProvider(KeyScope.class).stream().anyMatch(scope -> !scope.equals(KeyScope.NONE)));
        this.compact = SingletonSupplier.of(() -> new CompactSerializer(beans.getBean(ValueCodecs.class), declared));
    }

    void watch(AbstractCacheManager manager) {
        if (seen.add(manager)) {
            SpringInternals.watch(manager, this::writerOf);
        }
    }

    /** Returns the cache's guarded writer, after giving it one if it is new, or null if the cache stays as it is. */
    @Nullable
    GuardedWriter writerOf(Cache cache) {
        if (undecorated(cache) instanceof RedisCache bare) {
            return bare.getNativeCache() instanceof GuardedWriter writer ? writer : adopt(bare);
        }
        GuardedWriter inside = writerInside(cache);
        if (inside == null && cache.getName() != null && table.isUndecided(cache.getName())) {
            table.note(
                    cache.getName(), Optional.of("it is a " + cache.getClass().getName()));
        }
        return inside;
    }

    /** An application's decorator of a guarded cache shows that cache's writer. */
    private static @Nullable GuardedWriter writerInside(Cache cache) {
        try {
            return cache.getNativeCache() instanceof GuardedWriter writer ? writer : null;
        } catch (RuntimeException _) {
            return null;
        }
    }

    static Cache undecorated(Cache cache) {
        return cache.getClass() == TransactionAwareCacheDecorator.class
                ? ((TransactionAwareCacheDecorator) cache).getTargetCache()
                : cache;
    }

    /** Notes a cache that an annotation names, which its manager may not have made yet. */
    void named(String cache, @Nullable CacheManager manager, boolean loaded) {
        if (loaded) {
            loadedNames.add(cache);
        }
        if (manager instanceof AbstractCacheManager known && !AopUtils.isAopProxy(manager)) {
            watch(known);
        }
        if (table.isUndecided(cache) && manager instanceof RedisCacheManager own && !AopUtils.isAopProxy(manager)) {
            Optional<String> refusal = refusal(cache, SpringInternals.writerOf(own));
            table.predict(cache, refusal);
            if (refusal.isPresent() && needsGuard(cache)) {
                LOG.error("Every call of this cache will fail. {}", unscoped(cache, refusal.get()));
            }
            if (refusal.isEmpty()) {
                definedAtStart.put(
                        cache,
                        () -> Optional.ofNullable(own.getCache(cache))
                                .map(this::writerOf)
                                .map(writer -> writer.cache)
                                .orElse(null));
            }
        }
        table.mention(cache);
    }

    /** Notes a type that a cached method returns. */
    void declare(Type type) {
        declared.add(type);
    }

    /** Tells whether Spring's own writers reach the store, as they do not with the in-process one. */
    boolean isOnSpringsRedis() {
        return redis.get().isTheStore();
    }

    boolean isLoaded(String cache) {
        return loadedNames.contains(cache);
    }

    void leaveAllToSpring(String reason) {
        reasonForAll = reason;
    }

    @Nullable
    TaskDecorator decorator() {
        return decorator.get().orElse(null);
    }

    /** Begins a call on this thread. Only a cache that has a guard asks, so there is an engine. */
    SharedCaller callerInside(@Nullable SharedCaller enclosing) {
        return requireNonNull(store).engine().caller(enclosing);
    }

    void start() {
        SharedCaches engine = factory == null ? null : engine();
        if (engine != null) {
            definedAtStart.forEach((name, cache) -> guardOf(name, cache, engine));
        }
        table.log();
    }

    /** Returns null while Spring's own writers are to be used, as they also are by a bean that the engine itself is waiting for. */
    @Nullable
    SharedCaches engine() {
        StoreCheck known = store;
        if (known == null && (reasonForAll == null || scoped.get())) {
            try {
                known = check(beans.getBean(CacheGuards.class));
            } catch (BeansException unready) {
                if (scoped.get()) {
                    throw unready;
                }
                return null;
            }
        }
        return known == null || (!reasonForAll().isEmpty() && !scoped.get()) ? null : known.engine();
    }

    synchronized SharedCache guardOf(String name, Supplier<@Nullable RedisCache> cache, SharedCaches engine) {
        if (!guards.containsKey(name)
                && (guards.size() < MAX_NAMES || redis.get().configured(name))) {
            try {
                guards.put(name, engine.define(name, new SpringCacheOwner(cache)));
            } catch (IllegalArgumentException _) {
                // A cache that is defined in code has the name, or none could.
            }
        }
        SharedCache own = guards.get(name);
        return own != null
                ? own
                : guards.computeIfAbsent(OTHERS, _ -> engine.define(OTHERS, new SpringCacheOwner(() -> null)));
    }

    private String reasonForAll() {
        StoreCheck known = store;
        return requireNonNullElse(reasonForAll, known == null ? "" : known.refusal());
    }

    private synchronized StoreCheck check(CacheGuards node) {
        if (store == null) {
            // Spring's own keys have no scope, so a scoped cache does without a Redis that refuses the guard.
            store = new StoreCheck(node, scoped.get() ? null : factory);
        }
        return store;
    }

    private @Nullable GuardedWriter adopt(RedisCache cache) {
        Optional<String> refusal;
        try {
            if (seen.contains(cache)) {
                return null;
            }
            refusal = refusal(cache.getName(), cache.getNativeCache());
        } catch (BeansException _) {
            // A connection factory is still being made. The cache's first annotated call comes here again.
            return null;
        }
        synchronized (cache) {
            if (cache.getNativeCache() instanceof GuardedWriter adoptedMeanwhile) {
                return adoptedMeanwhile;
            }
            table.note(cache.getName(), refusal);
            if (refusal.isPresent() && needsGuard(cache.getName())) {
                throw new IllegalStateException(unscoped(cache.getName(), refusal.get()));
            } else if (refusal.isPresent()) {
                seen.add(cache);
                return null;
            }
            GuardedWriter writer = new GuardedWriter(cache, this);
            SpringInternals.replace(cache, writer, writer.guardedSettings());
            if (store == null && definedAtStart.size() < MAX_NAMES) {
                definedAtStart.put(cache.getName(), () -> cache);
                if (writer.setup.counts()) {
                    table.meteredBySpring(cache.getName());
                }
            }
            return writer;
        }
    }

    private Optional<String> refusal(String cache, @Nullable Object writer) {
        if (!redis.get().enabled(cache)) {
            return Optional.of("its setting 'enabled' is false");
        }
        return Optional.ofNullable(reasonForAll)
                .or(() -> SpringInternals.refusal(writer))
                .or(() -> {
                    RedisConnectionFactory its =
                            SpringInternals.describe(requireNonNull(writer)).factory();
                    Optional<String> refusal = redis.get().refusal(its);
                    factory = refusal.isEmpty() ? its : factory;
                    return refusal;
                });
    }

    private boolean needsGuard(String cache) {
        return scoped.get() && redis.get().enabled(cache);
    }

    private static String unscoped(String cache, String reason) {
        return "The KeyScope cannot keep the tenants of cache '%s' apart, since %s. If they need not be, set its 'enabled' to false."
                .formatted(cache, reason);
    }
}
