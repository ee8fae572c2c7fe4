package io.cacheguard.spring.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.util.ClassUtils;

/** A guard behind Spring's {@link Cache} interface. Inside a transaction, its writes reach others with the commit. */
final class GuardedCache implements Cache {

    final CacheView view;
    private final Misses misses;

    GuardedCache(CacheView view) {
        this.view = view;
        this.misses = new Misses(view);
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
        Object id = identify(key);
        Optional<Answer<Cached>> hit = peek(id);
        if (hit.isPresent()) {
            misses.remove(id);
        } else if (id != null) {
            misses.add(id);
        }
        return hit.map(GuardedCache::wrapped).orElse(null);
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
        Object id = identify(key);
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
        Object id = identify(key);
        CacheWrite sinceMiss = misses.remove(id);
        CacheWrite.finish(
                sinceMiss != null
                        ? sinceMiss.fill(key, value, view.formatOf(value))
                        : new CacheWrite(view).put(key, value, view.formatOf(value)));
    }

    /** Of the callers that find the key absent together, on any nodes, one stores its value and the others get that. */
    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        requireStorable(value);
        // A read alone might be drawn to refresh the entry.
        Optional<Answer<Cached>> present = peek(identify(key));
        if (present.isPresent()) {
            return wrapped(present.get());
        }
        AtomicBoolean stored = new AtomicBoolean();
        Object found = get(key, () -> {
            stored.set(true);
            return value;
        });
        return stored.get() ? null : new SimpleValueWrapper(found);
    }

    @Override
    public void evict(Object key) {
        misses.remove(identify(key));
        CacheWrite.finish(new CacheWrite(view).evict(key));
    }

    @Override
    public boolean evictIfPresent(Object key) {
        Object id = identify(key);
        boolean present = peek(id).isPresent();
        misses.remove(id);
        new CacheWrite(view).atOnce(write -> write.evict(key));
        return present;
    }

    @Override
    public void clear() {
        misses.removeThisThreads();
        CacheWrite.finish(new CacheWrite(view).clear());
    }

    /** Returns false, since nobody counts the entries. */
    @Override
    public boolean invalidate() {
        misses.removeThisThreads();
        new CacheWrite(view).atOnce(CacheWrite::clear);
        return false;
    }

    private @Nullable Object identify(Object key) {
        return view.identify(key, view.settings.prefix());
    }

    private Optional<Answer<Cached>> peek(@Nullable Object id) {
        return id == null ? Optional.empty() : view.guard.peek(id);
    }

    private CompletableFuture<ReadThrough.Result> read(
            Object key, Waiting waiting, Callable<CompletableFuture<?>> origin) {
        Slot slot = Slot.of(view, key, null);
        List<Slot> slots = slot != null && (waiting == Waiting.ON_THIS_THREAD || slot.loadsInBackground())
                ? List.of(slot)
                : List.of();
        return new ReadThrough(slots, Formats.ANY, waiting, origin::call).run();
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
