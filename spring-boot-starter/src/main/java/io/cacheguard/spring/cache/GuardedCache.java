package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A guard behind Spring's {@link Cache} interface. Inside a transaction, its writes reach others with the commit. */
final class GuardedCache implements Cache {

    private static final ResolvableType ANY = ResolvableType.forClass(Object.class);

    private record Miss(Object key, String prefix, @Nullable String scope, CacheWrite since) {}

    final CacheView view;

    /** A put that follows a miss stores what was loaded since, so a write in between must cancel it. */
    @SuppressWarnings("ThreadLocalUsage") // One for each cache, which lives as long as the application.
    private final ThreadLocal<@Nullable Miss> lastMiss = new ThreadLocal<>();

    GuardedCache(CacheView view) {
        this.view = view;
    }

    @Override
    public String getName() {
        return view.name();
    }

    /** Returns the {@link CacheGuard}. */
    @Override
    public Object getNativeCache() {
        return view.guard;
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        ValueWrapper hit = peek(key);
        lastMiss.set(
                hit != null
                        ? null
                        : new Miss(
                                key,
                                view.settings.prefix(),
                                view.node.keyScope().current(),
                                new CacheWrite(view)));
        return hit;
    }

    @Override
    @SuppressWarnings("unchecked") // Without a type, the caller has asked for no check.
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        ValueWrapper hit = get(key);
        Object value = hit == null ? null : hit.get();
        if (value != null && type != null && !ClassUtils.isAssignableValue(type, value)) {
            throw new IllegalStateException("The cached value is a %s, not a %s"
                    .formatted(value.getClass().getName(), type.getName()));
        }
        return (T) value;
    }

    @Override
    @SuppressWarnings("unchecked") // As in every Cache, the loader's type is taken on trust.
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        try {
            return (T) Waiting.result(read(key, Waiting.ON_THIS_THREAD, () -> completedFuture(loader.call())))
                    .value();
        } catch (OverloadedException | WaitAbortedException | Error notTheLoaders) {
            throw notTheLoaders;
        } catch (Throwable failure) {
            throw new ValueRetrievalException(key, loader, failure);
        }
    }

    @Override
    public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
        Object id = view.identify(key, view.settings.prefix());
        return id == null
                ? completedFuture(null)
                : view.guard
                        .peekAsync(id)
                        .thenApply(hit -> hit.map(GuardedCache::wrapped).orElse(null));
    }

    @Override
    @SuppressWarnings("unchecked") // As in every Cache, the loader's type is taken on trust.
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return read(key, Waiting.WITHOUT_A_THREAD, loader::get).thenApply(result -> (T) result.value());
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        requireStorable(value);
        Miss miss = lastMiss.get();
        boolean fills = miss != null
                && miss.key().equals(key)
                && miss.prefix().equals(view.settings.prefix())
                && Objects.equals(miss.scope(), view.node.keyScope().current());
        CacheWrite write = fills ? requireNonNull(miss).since() : new CacheWrite(view);
        if (fills) {
            lastMiss.remove();
        }
        CacheWrite.finish(write.put(key, value, view.formatOf(value)));
    }

    /** Of the callers that find the key absent together, on any nodes, one stores its value and the others get that. */
    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        requireStorable(value);
        ReadThrough.Result result =
                read(key, Waiting.ON_THIS_THREAD, () -> completedFuture(value)).join();
        return result.invoked() ? null : new SimpleValueWrapper(result.value());
    }

    @Override
    public void evict(Object key) {
        CacheWrite.finish(beginEviction().evict(key));
    }

    @Override
    public boolean evictIfPresent(Object key) {
        boolean present = peek(key) != null;
        beginEviction().atOnce(write -> write.evict(key));
        return present;
    }

    @Override
    public void clear() {
        CacheWrite.finish(beginEviction().clear());
    }

    /** Returns false, since nobody counts the entries. */
    @Override
    public boolean invalidate() {
        beginEviction().atOnce(CacheWrite::clear);
        return false;
    }

    private CacheWrite beginEviction() {
        lastMiss.remove();
        return new CacheWrite(view);
    }

    private @Nullable ValueWrapper peek(Object key) {
        Object id = view.identify(key, view.settings.prefix());
        return id == null
                ? null
                : view.guard.peek(id).map(GuardedCache::wrapped).orElse(null);
    }

    private CompletableFuture<ReadThrough.Result> read(
            Object key, Waiting waiting, Callable<CompletableFuture<?>> origin) {
        Slot slot = Slot.of(view, key, value -> true);
        return new ReadThrough(slot == null ? List.of() : List.of(slot), ANY, waiting, origin::call).run();
    }

    private void requireStorable(@Nullable Object value) {
        if (!view.takes(value)) {
            throw new IllegalArgumentException("Cache '%s' is set not to hold null".formatted(getName()));
        }
    }

    private static ValueWrapper wrapped(Answer<Cached> hit) {
        return new SimpleValueWrapper(hit.value().map(Cached::value).orElse(null));
    }
}
