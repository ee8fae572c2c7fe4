package io.cacheguard.spring.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.application.SharedCache;
import io.cacheguard.application.SharedCaches;
import io.cacheguard.application.SharedCaller;
import io.cacheguard.application.SharedChange;
import io.cacheguard.application.SharedHit;
import io.cacheguard.application.SharedRead;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.spring.async.CallerThread;
import io.cacheguard.spring.codec.FallbackKeys;
import io.cacheguard.spring.codec.FallbackValues;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionService;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.cache.CacheStatistics;
import org.springframework.data.redis.cache.CacheStatisticsCollector;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/**
 * Takes the place of one {@link RedisCache}'s writer. What an annotated call does goes to that call's {@link View}. The rest is
 * direct use of the cache.
 *
 * <p>A cache that nothing ever loads is the application's store, as for one-time codes. It has no origin to fall back on or to
 * disagree with. So its puts ignore transactions, and without Redis it fails as Spring's would.
 */
final class GuardedWriter implements RedisCacheWriter {
    private static final int SCAN_BATCH = 1000;

    final RedisCache cache;
    final GuardedCaches caches;
    final SpringInternals.Writer setup;
    final ConversionService converters;
    private final RedisCacheWriter springs;
    private volatile @Nullable SharedCache guard;
    private volatile boolean loaded;

    GuardedWriter(RedisCache cache, GuardedCaches caches) {
        this.cache = cache;
        this.caches = caches;
        this.springs = cache.getNativeCache();
        this.converters = cache.getCacheConfiguration().getConversionService();
        this.setup = SpringInternals.describe(springs);
    }

    /** Returns the cache's settings with the guard's fallbacks, and such that a call keeps the key that its caller's thread made. */
    RedisCacheConfiguration guardedSettings() {
        RedisCacheConfiguration own = cache.getCacheConfiguration();
        SerializationPair<String> keys = own.getKeySerializationPair();
        FallbackValues values = new FallbackValues(own.getValueSerializationPair(), caches.compact);
        RedisCacheConfiguration guarded = own.withConversionService(FallbackKeys.of(cache, () -> guard() != null))
                .serializeKeysWith(SerializationPair.just(
                        keys.getReader(),
                        text -> viaView(requireNonNull(text), keys::write, (view, it) -> view.keyBytes(it, keys))))
                .serializeValuesWith(SerializationPair.<Object>just(
                        bytes -> viaView(bytes, values::read, (view, it) -> view.read(it, values)),
                        value -> viaView(
                                requireNonNull(value),
                                it -> guard() == null ? values.own().write(it) : values.write(it, null),
                                (view, it) -> view.write(it, values))));
        return own.usePrefix()
                ? guarded.computePrefixWith(
                        name -> viaView(name, own::getKeyPrefixFor, (view, it) -> view.prefix(it, own.getKeyPrefix())))
                : guarded;
    }

    private <T, R extends @Nullable Object> R viaView(
            T input, Function<T, R> direct, BiFunction<View, T, R> annotated) {
        View view = View.using(this);
        return view == null ? direct.apply(input) : annotated.apply(view, input);
    }

    /** Returns null while the cache is left to Spring. */
    @Nullable
    SharedCache guard() {
        SharedCaches engine = caches.engine();
        if (engine != null && guard == null) {
            guard = caches.guardOf(cache.getName(), () -> cache, engine);
        }
        return engine == null ? null : guard;
    }

    void markLoaded() {
        if (!loaded) {
            loaded = true;
        }
    }

    boolean isLoaded() {
        return loaded || caches.isLoaded(cache.getName());
    }

    /** Puts the scope after Spring's key, so that Spring's patterns match the keys of every scope. */
    SharedKey key(byte[] springs, @Nullable String scope) {
        SharedKey key = SharedKey.of(springs);
        return requireNonNull(guard).scope().equals(KeyScope.NONE)
                ? key
                : new SharedKey(key.text() + '|' + URLEncoder.encode(requireNonNullElse(scope, ""), UTF_8));
    }

    SharedChange.Target target(SharedKey key) {
        RedisCacheConfiguration settings = cache.getCacheConfiguration();
        String prefix = settings.usePrefix()
                ? SharedKey.of(settings.getKeyPrefixFor(cache.getName()).getBytes(UTF_8))
                        .text()
                : "";
        return new SharedChange.Target(
                requireNonNull(guard), key, key.text().startsWith(prefix) ? prefix : "", isLoaded());
    }

    SharedChange clearing(byte[] pattern) {
        String text = SharedKey.of(pattern).text();
        boolean open = text.endsWith("*") || requireNonNull(guard).scope().equals(KeyScope.NONE);
        return new SharedChange.Clear(
                target(new SharedKey(open ? text : text + "|*")), setup.scans() ? SCAN_BATCH : 0, false);
    }

    byte @Nullable [] counted(@Nullable SharedHit hit) {
        setup.statistics().incGets(cache.getName());
        if (hit == null) {
            setup.statistics().incMisses(cache.getName());
            return null;
        }
        setup.statistics().incHits(cache.getName());
        return hit.bytes();
    }

    static Duration orZero(@Nullable Duration ttl) {
        return ttl != null && ttl.isPositive() ? ttl : Duration.ZERO;
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key) {
        return get(name, key, null);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key, @Nullable Duration idleTtl) {
        View view = View.using(this);
        if (view != null && view.looksUp(key)) {
            return view.lookUp(key, orZero(idleTtl));
        }
        SharedCache shared = guard();
        return shared == null
                ? springs.get(name, key, idleTtl)
                : peek(shared, key, idleTtl).get();
    }

    @Override
    public byte[] get(String name, byte[] key, Supplier<byte[]> loader, @Nullable Duration ttl, boolean idles) {
        SharedCache shared = guard();
        if (shared == null) {
            return springs.get(name, key, loader, ttl, idles);
        }
        markLoaded();
        Call call = new Call(caches);
        SharedRead read = shared.read(call.caller(), scoped(key), 0, idles ? orZero(ttl) : Duration.ZERO, false);
        caches.background.await(read.key());
        SharedHit hit = read.find(false);
        if (counted(hit) == null) {
            setup.statistics().incPuts(name);
        }
        return hit != null
                ? hit.bytes()
                : read.load(call.roleFor(read), () -> call.within(loader), orZero(ttl), FallbackValues::isNull);
    }

    @Override
    public boolean supportsAsyncRetrieve() {
        return guard() != null || springs.supportsAsyncRetrieve();
    }

    @Override
    @SuppressWarnings("NullAway") // Spring's interface gives null for a miss, and does not say so.
    public CompletableFuture<byte[]> retrieve(String name, byte[] key, @Nullable Duration idleTtl) {
        SharedCache shared = guard();
        return shared == null
                ? springs.retrieve(name, key, idleTtl)
                : CompletableFuture.supplyAsync(
                        peek(shared, key, idleTtl), new CallerThread(caches.decorator(), false));
    }

    @Override
    public void put(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        View view = View.using(this);
        if (view != null) {
            view.stores(key, value, orZero(ttl));
        } else if (guard() == null) {
            springs.put(name, key, value, ttl);
        } else {
            put(key, value, ttl, (changes, write) -> caches.background.run(!setup.asynchronous(), changes, write));
        }
    }

    /** Spring calls it at the end of {@code retrieve(key, loader)}, on a thread whose key scope may be anybody's. */
    @Override
    public CompletableFuture<Void> store(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        SharedCache shared = guard();
        if (shared == null) {
            return springs.store(name, key, value, ttl);
        }
        markLoaded();
        CompletableFuture<Void> stored = new CompletableFuture<>();
        if (!shared.scope().equals(KeyScope.NONE)) {
            return completedFuture(null);
        }
        put(key, value, ttl, (changes, write) -> {
            var _ = caches.background.submit(changes, write).thenRun(() -> stored.complete(null));
        });
        return stored;
    }

    @Override
    public byte @Nullable [] putIfAbsent(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        SharedCache shared = guard();
        if (shared == null) {
            return springs.putIfAbsent(name, key, value, ttl);
        }
        SharedChange.Put put = new SharedChange.Put(target(scoped(key)), value, orZero(ttl), null);
        SharedCaller caller = new Call(caches).caller();
        byte[] present = caches.isOnSpringsRedis()
                ? springs.putIfAbsent(name, settled(put), value, ttl)
                : shared.setIfAbsent(caller, put);
        if (present == null && isLoaded()) {
            caller.evictOnRollback(put.target());
        }
        return present;
    }

    @Override
    public void evict(String name, byte[] key) {
        if (guard() == null) {
            springs.evict(name, key);
        } else {
            remove(evicting(key), false);
        }
    }

    @Override
    public boolean evictIfPresent(String name, byte[] key) {
        return guard() == null ? springs.evictIfPresent(name, key) : remove(evicting(key), true);
    }

    @Override
    public void clear(String name, byte[] pattern) {
        if (guard() == null) {
            springs.clear(name, pattern);
        } else {
            remove(clearing(pattern), false);
        }
    }

    @Override
    public boolean invalidate(String name, byte[] pattern) {
        return guard() == null ? springs.invalidate(name, pattern) : remove(clearing(pattern), true);
    }

    @Override
    public <T extends @Nullable Object> T execute(Function<RedisConnection, T> callback) {
        return springs.execute(callback);
    }

    @Override
    public CacheStatistics getCacheStatistics(String name) {
        return springs.getCacheStatistics(name);
    }

    @Override
    public void clearStatistics(String name) {
        springs.clearStatistics(name);
    }

    @Override
    public RedisCacheWriter withStatisticsCollector(CacheStatisticsCollector statistics) {
        return springs.withStatisticsCollector(statistics);
    }

    SharedChange evicting(byte[] key) {
        return new SharedChange.Evict(target(scoped(key)), false);
    }

    private SharedKey scoped(byte[] key) {
        View view = View.using(this);
        return key(
                key, view != null ? view.scope : requireNonNull(guard).scope().current());
    }

    /** Takes what it needs of this thread, and gives the rest to do on any. */
    private Supplier<byte @Nullable []> peek(SharedCache shared, byte[] springsKey, @Nullable Duration idleTtl) {
        SharedCaller caller = new Call(caches).caller();
        SharedKey key = scoped(springsKey);
        return () -> {
            caches.background.await(key);
            try {
                return counted(shared.get(caller, key, orZero(idleTtl)));
            } catch (BackendException _) {
                return isLoaded() ? counted(null) : springs.get(cache.getName(), key.bytes(), idleTtl);
            }
        };
    }

    private void put(
            byte[] key, byte[] value, @Nullable Duration ttl, BiConsumer<List<SharedChange>, Runnable> executor) {
        SharedCaller caller = new Call(caches).caller();
        SharedChange.Put put = new SharedChange.Put(
                target(scoped(key)), value, orZero(ttl), isLoaded() && caller.inTransaction() ? caller.begin() : null);
        executor.accept(List.of(put), () -> {
            try {
                if (put.target().loaded()) {
                    caller.write(List.of(put));
                } else {
                    put.target().cache().set(caller, put);
                }
                setup.statistics().incPuts(cache.getName());
            } catch (BackendException _) {
                springs.put(cache.getName(), put.target().key().bytes(), value, ttl);
            }
        });
    }

    /** @param answers whether the caller wants to know if anything was there, so that it cannot be put off */
    private boolean remove(SharedChange change, boolean answers) {
        View view = View.using(this);
        if (view == null
                && answers
                && change instanceof SharedChange.Evict
                && !isLoaded()
                && caches.isOnSpringsRedis()) {
            boolean existed = springs.evictIfPresent(cache.getName(), settled(change));
            writeNow(new Call(caches).caller(), change.again(), true);
            return existed;
        }
        if (change instanceof SharedChange.Evict) {
            setup.statistics().incDeletes(cache.getName());
        }
        return view != null ? view.removes(change, answers) : writeNow(new Call(caches).caller(), change, answers);
    }

    boolean writeNow(SharedCaller caller, SharedChange change, boolean answers) {
        AtomicBoolean existed = new AtomicBoolean();
        caches.background.run(
                answers || !setup.asynchronous(), List.of(change), () -> existed.set(caller.write(List.of(change))));
        return existed.get();
    }

    /** Returns the key for a command of Spring's own, whose answer decides who is first, once this node's writes of it have arrived. */
    private byte[] settled(SharedChange change) {
        SharedKey key = change.target().key();
        caches.background.await(key);
        try {
            change.target().cache().awaitWritesOf(key);
        } catch (BackendException away) {
            throw new RedisConnectionFailureException("An earlier write of this key has not reached Redis", away);
        }
        return key.bytes();
    }
}
