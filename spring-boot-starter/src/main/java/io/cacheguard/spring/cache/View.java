package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.SharedCache;
import io.cacheguard.application.SharedChange;
import io.cacheguard.application.SharedHit;
import io.cacheguard.application.SharedLoad;
import io.cacheguard.application.SharedRead;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.spring.async.CallerThread;
import io.cacheguard.spring.codec.FallbackKeys.UnusableKeyException;
import io.cacheguard.spring.codec.FallbackValues;
import io.cacheguard.spring.codec.SpringKeys;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.data.redis.cache.CacheKeyPrefix;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.util.ByteUtils;

/**
 * One cache as one annotation sees it in one call. Each method goes to the application's cache, which makes the key and the bytes and
 * hands them to its {@link GuardedWriter}. That finds this view on the thread, and comes back here.
 */
final class View implements Cache {
    private static final ScopedValue<View> IN_USE = ScopedValue.newInstance();

    /** The key scope of the caller's thread. */
    final @Nullable String scope;

    private final AnnotatedCall call;
    private final Cache cache;
    private final boolean transactionAware;
    private final boolean cacheable;
    private final @Nullable GuardedWriter writer;
    private final @Nullable SharedCache guard;

    /** Whether the cache is Spring's own class, so that nothing happens around its writer and a write can be put off. */
    private final boolean plain;

    private @Nullable String prefix;
    private @Nullable String keyText;
    private byte @Nullable [] keyBytes;

    private @Nullable Object key;
    private long shape;
    private @Nullable SharedRead read;
    private @Nullable SharedHit hit;
    private @Nullable ValueWrapper served;
    private boolean lookingUp;
    private boolean lookedUp;
    private boolean nested;
    private boolean unwritable;
    private byte @Nullable [] stored;

    View(AnnotatedCall call, Cache given, CacheOperation operation) {
        GuardedWriter its = call.caches.writerOf(given);
        Cache bare = GuardedCaches.undecorated(given);
        this.call = call;
        this.guard =
                its == null || (call.returned.asynchronous() && !(bare instanceof RedisCache)) ? null : its.guard();
        this.writer = guard == null ? null : its;
        this.cache = guard == null ? given : bare;
        this.transactionAware = !cache.equals(given);
        this.cacheable = operation instanceof CacheableOperation;
        this.plain = cache.getClass() == RedisCache.class;
        this.scope = guard == null ? null : guard.scope().current();
        if (its != null && cacheable) {
            its.markLoaded();
        }
    }

    /** Returns the view that is using the writer on this thread, if one is. */
    static @Nullable View using(GuardedWriter writer) {
        return IN_USE.isBound() && writer.equals(IN_USE.get().writer) ? IN_USE.get() : null;
    }

    boolean isGuarded() {
        return guard != null;
    }

    // What Spring's interceptor calls.

    @Override
    public @Nullable ValueWrapper get(Object key) {
        if (guard == null) {
            return call.reads() && call.returned.asynchronous() ? null : cache.get(key);
        } else if (call.returned.asynchronous()) {
            lookUpLater(key);
            return null;
        }
        this.key = key;
        shape = SpringKeys.shape(key, requireNonNull(writer).converters);
        ValueWrapper found = decode();
        if (found == null && read != null) {
            call.missed(this);
        }
        return found;
    }

    /** An asynchronous call looks its key up in place of the method, where it knows its subscriber and can wait. */
    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        if (guard == null) {
            return call.reads() ? null : cache.retrieve(key);
        }
        lookUpLater(key);
        return null;
    }

    /** With {@code sync=true}, Spring returns what it reads back, and not the method's own result. */
    @Override
    @SuppressWarnings("unchecked") // As in every Cache, the loader's type is taken on trust.
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        if (!plain) {
            return cache.get(key, loader);
        }
        ValueWrapper found = get(key);
        if (found != null) {
            return (T) found.get();
        }
        T value;
        try {
            value = loader.call();
        } catch (Exception failure) {
            throw new ValueRetrievalException(key, loader, failure);
        }
        if (!call.wasServed()) {
            put(key, value);
        }
        found = stored == null ? null : decode(SharedHit.of(stored));
        return found == null ? value : (T) found.get();
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        lookUpLater(key);
        return call.writes.finishAfter(loader.get().whenComplete((value, failure) -> {
            if (failure == null && !call.wasServed()) {
                put(key, value);
            }
        }));
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        if (guard == null) {
            later(
                    current -> putUnguarded(key, value, current),
                    (errors, failure) -> errors.handleCachePutError(failure, cache, key, value));
            return;
        }
        try {
            write(() -> cache.put(key, value));
        } catch (UnusableKeyException unusable) {
            guard.refused(unusable);
        } catch (RuntimeException failure) {
            if (!unwritable && (value != null || requireNonNull(writer).cache.isAllowNullValues())) {
                throw failure;
            }
            if (value != null) {
                guard.refused(failure);
            }
            if (!cacheable) {
                evict(key);
            }
        }
    }

    @Override
    public void evict(Object key) {
        if (guard == null) {
            later(_ -> cache.evict(key), (errors, failure) -> errors.handleCacheEvictError(failure, cache, key));
            return;
        }
        try {
            write(() -> cache.evict(key));
        } catch (UnusableKeyException _) {
            // Nothing is cached under such a key.
        }
    }

    @Override
    public void clear() {
        if (guard == null) {
            later(_ -> cache.clear(), (errors, failure) -> errors.handleCacheClearError(failure, cache));
        } else {
            write(cache::clear);
        }
    }

    @Override
    public boolean evictIfPresent(Object key) {
        try {
            return inUse(() -> cache.evictIfPresent(key));
        } catch (UnusableKeyException _) {
            return false;
        }
    }

    @Override
    public boolean invalidate() {
        return inUse(cache::invalidate);
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return cache.get(key, type);
    }

    @Override
    public String getName() {
        return cache.getName();
    }

    @Override
    public Object getNativeCache() {
        return cache.getNativeCache();
    }

    // What the call does between the miss and the put.

    /** Gets a value after all, or the right to fill. Returns false if it would have to wait and may not. */
    boolean settle(boolean shares, boolean mayWait, boolean lenient) {
        served = null;
        if (!lookedUp) {
            if (shares) {
                served = decode();
            } else if (keyBytes != null) {
                read = newRead(keyBytes, Duration.ZERO);
            }
            lookedUp = true;
        }
        SharedRead missed = read;
        while (served == null && missed != null) {
            SharedRead.Role role = shares ? call.roleFor(missed) : SharedRead.Role.FILLING;
            nested = role == SharedRead.Role.NESTED;
            if (!missed.settle(role, mayWait, lenient)) {
                return false;
            }
            if (missed.load() != null) {
                call.writes.loads(missed.key());
                break;
            }
            served = decode();
        }
        return true;
    }

    @Nullable
    ValueWrapper served() {
        return served;
    }

    @Nullable
    SharedLoad load() {
        return read == null ? null : read.load();
    }

    @Nullable
    ValueWrapper ended(@Nullable Throwable failure, boolean absent, boolean mayStandIn) {
        SharedLoad load = load();
        SharedHit instead = load == null ? null : load.ended(failure, absent);
        return instead == null || !mayStandIn ? null : decode(instead);
    }

    void release() {
        SharedLoad load = load();
        if (load != null) {
            load.close();
        }
    }

    /** Makes the prefix, and the bytes of the key if it is known, on this thread. */
    void pin(@Nullable Object key) {
        if (guard != null && cache instanceof RedisCache redis) {
            inUse(() -> key == null
                    ? redis.getCacheConfiguration().getKeyPrefixFor(getName())
                    : SpringInternals.keyBytes(redis, key));
        }
    }

    /** Tells whether this thread has the same cache, scope and key bytes for this view's read. */
    boolean readsAlike(View here) {
        return guard == null
                || key == null
                || (cache.getName().equals(here.cache.getName())
                        && Objects.equals(scope, guard.scope().current())
                        && (!plain || Arrays.equals(keyBytes, SpringInternals.keyBytes((RedisCache) here.cache, key))));
    }

    Optional<SharedChange> removalOf(Object key, boolean pattern) {
        try {
            return Optional.ofNullable(writer).map(its -> {
                byte[] bytes = SpringInternals.keyBytes(its.cache, key);
                return pattern ? its.clearing(bytes) : its.evicting(bytes);
            });
        } catch (UnusableKeyException _) {
            return Optional.empty();
        }
    }

    // What the cache's settings and its writer call.

    String prefix(String name, CacheKeyPrefix applications) {
        if (prefix == null) {
            prefix = applications.compute(name);
        }
        return prefix;
    }

    /** A fill goes under the bytes of its miss, even if the method has changed the key object. */
    ByteBuffer keyBytes(String text, SerializationPair<String> applications) {
        if (keyBytes != null && ((plain && cacheable) || text.equals(keyText))) {
            return ByteBuffer.wrap(keyBytes);
        }
        byte[] bytes = ByteUtils.getBytes(applications.write(text));
        if (keyBytes == null) {
            keyText = text;
            keyBytes = bytes;
        }
        return ByteBuffer.wrap(bytes);
    }

    /** Tells whether a get by the writer is this view's own lookup. A subclass of the cache may read other keys too. */
    boolean looksUp(byte[] bytes) {
        return lookingUp && (keyBytes == null || Arrays.equals(bytes, keyBytes));
    }

    byte @Nullable [] lookUp(byte[] bytes, Duration idleTtl) {
        GuardedWriter its = requireNonNull(writer);
        if (!lookedUp) {
            lookedUp = true;
            read = newRead(bytes, idleTtl);
            call.caches.background.await(read.key());
            hit = read.find(plain && call.hasOneView() && !its.setup.counts());
            its.counted(hit);
        }
        return hit == null ? null : hit.bytes();
    }

    @SuppressWarnings({"ByteBufferBackingArray", "ReferenceEquality"}) // Only the array's identity matters.
    @Nullable
    Object read(ByteBuffer bytes, FallbackValues values) {
        return hit != null && bytes.hasArray() && bytes.array() == hit.bytes() && bytes.remaining() == bytes.capacity()
                ? hit.decode(values, FallbackValues::read)
                : values.read(bytes);
    }

    ByteBuffer write(Object value, FallbackValues values) {
        unwritable = true;
        ByteBuffer bytes = values.write(value, call.returned.type().getType());
        unwritable = false;
        return bytes;
    }

    void stores(byte[] bytes, byte[] value, Duration ttl) {
        GuardedWriter its = requireNonNull(writer);
        SharedKey target = its.key(bytes, scope);
        SharedLoad load = load();
        its.setup.statistics().incPuts(getName());
        stored = value;
        if (read == null || !read.key().equals(target)) {
            call.writes.change(
                    its, new SharedChange.Put(its.target(target), value, ttl, call.begun()), transactionAware);
        } else if (load != null && !nested) {
            // Of two calls with one key, Spring too leaves the outer one's result in the cache.
            SharedLoad.Result result = call.returned.isNothing()
                    ? SharedLoad.Result.DONE
                    : FallbackValues.isNull(value) ? SharedLoad.Result.ABSENCE : SharedLoad.Result.VALUE;
            call.writes.fill(its, () -> load.fill(value, ttl, result, !transactionAware));
        }
        flushUnlessPlain();
    }

    boolean removes(SharedChange change, boolean atOnce) {
        if (!atOnce) {
            call.writes.change(requireNonNull(writer), change, transactionAware);
            flushUnlessPlain();
            return false;
        }
        if (!call.caller().inTransaction()) {
            call.writes.repeatAtTheEnd(change);
        }
        return requireNonNull(writer).writeNow(call.caller(), change, true);
    }

    /** Tells whether the store still has what this view has filled, as far as anybody can tell. */
    boolean isStillStored() {
        return read == null
                || stored == null
                || call.caller().inTransaction()
                || requireNonNull(guard).holds(read.key(), stored);
    }

    /** What an application has built around its cache, such as a local copy, expects to see a put as soon as Spring's would show it. */
    private SharedRead newRead(byte[] bytes, Duration idleTtl) {
        return requireNonNull(guard)
                .read(call.caller(), requireNonNull(writer).key(bytes, scope), shape, idleTtl, !plain);
    }

    private void flushUnlessPlain() {
        if (!plain && !CallerThread.isEventLoop()) {
            call.writes.flush();
        }
    }

    private void lookUpLater(Object key) {
        try {
            pin(key);
            this.key = key;
            shape = SpringKeys.shape(key, requireNonNull(writer).converters);
            call.missed(this);
        } catch (UnusableKeyException _) {
            // The put reports it.
        }
    }

    /** Lets the cache look its key up, or decode what the read has found since. */
    private @Nullable ValueWrapper decode() {
        ValueWrapper found = decode(lookedUp && read != null ? read.hit() : null);
        if (found == null && read != null && read.hit() != null) {
            read.reject();
        }
        return found;
    }

    /** Bytes that cannot be read, or give a value that the method could not return, are a miss. */
    private @Nullable ValueWrapper decode(@Nullable SharedHit given) {
        hit = given;
        lookingUp = true;
        try {
            ValueWrapper found = inUse(() -> cache.get(requireNonNull(key)));
            return found == null || hit == null || call.returned.fits(found.get()) ? found : null;
        } catch (RuntimeException failure) {
            if (hit == null && !(failure instanceof UnusableKeyException)) {
                throw failure;
            }
            return null;
        } finally {
            lookingUp = false;
        }
    }

    /** If a write comes between the fill and this put, its own eviction may have come too early. */
    private void putUnguarded(Object key, @Nullable Object value, boolean current) {
        if (current || !cacheable) {
            cache.put(key, value);
            if (cacheable && !call.isStillStored()) {
                cache.evict(key);
            }
        }
    }

    private void later(Consumer<Boolean> write, BiConsumer<CacheErrorHandler, RuntimeException> report) {
        call.writes.unguarded(current -> {
            try {
                write.accept(current);
            } catch (RuntimeException failure) {
                report.accept(call.errors.get(), failure);
            }
        });
    }

    private void write(Runnable write) {
        ScopedValue.where(IN_USE, this).run(write);
    }

    private <T extends @Nullable Object> T inUse(Supplier<T> use) {
        return ScopedValue.where(IN_USE, this).call(use::get);
    }
}
