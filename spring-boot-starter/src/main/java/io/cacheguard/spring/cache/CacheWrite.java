package io.cacheguard.spring.cache;

import io.cacheguard.domain.PendingWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A write to one cache that has begun. It keeps the prefix and scope of its start, whichever thread ends it. */
final class CacheWrite {

    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,18}");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    final CacheView view;
    private final String prefix;
    private final PendingWrite<Object, Cached> write;

    CacheWrite(CacheView view) {
        this.view = view;
        this.prefix = view.settings.prefix();
        this.write = view.guard.beginWrite();
    }

    /** An interrupt does not cut this wait short, since the promise of a write rests on it. */
    static void finish(CompletionStage<?> write) {
        write.toCompletableFuture().join();
    }

    static CompletableFuture<?> together(List<? extends CompletionStage<?>> writes) {
        return CompletableFuture.allOf(
                writes.stream().map(CompletionStage::toCompletableFuture).toArray(CompletableFuture<?>[]::new));
    }

    CompletionStage<?> put(Object key, @Nullable Object value, Formats.Format format) {
        return store(key, value, format, write::put);
    }

    /** Like {@link #put}, for what was loaded after a miss. */
    CompletionStage<?> fill(Object key, @Nullable Object value, Formats.Format format) {
        return store(key, value, format, write::fill);
    }

    CompletionStage<?> evict(Object key) {
        return alsoInSprings(invalidate(Stream.concat(Stream.of(key), lookalikes(key))), springs -> springs.evict(key));
    }

    CompletionStage<?> clear() {
        return alsoInSprings(write.clear(), Cache::clear);
    }

    /** Also does it outside the caller's transaction, where it takes effect at once and whether or not that commits. */
    void atOnce(Function<CacheWrite, CompletionStage<?>> eviction) {
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            finish(CompletableFuture.supplyAsync(() -> eviction.apply(this), view.node.executor())
                    .thenCompose(begun -> begun));
        }
        finish(eviction.apply(this));
    }

    private CompletionStage<?> store(
            Object key,
            @Nullable Object value,
            Formats.Format format,
            BiFunction<Object, Optional<Cached>, CompletionStage<?>> how) {
        Object id = view.identify(key, prefix);
        if (id == null || !view.takes(value)) {
            return evict(key);
        }
        return alsoInSprings(
                together(List.of(how.apply(id, view.wrap(key, value, format)), invalidate(lookalikes(key)))),
                springs -> springs.evict(key));
    }

    private CompletionStage<?> alsoInSprings(CompletionStage<?> begun, Consumer<Cache> eviction) {
        if (view.former != null) {
            view.former.evict(eviction);
        }
        return begun;
    }

    private CompletionStage<?> invalidate(Stream<Object> keys) {
        return write.invalidateAll(keys.map(key -> view.identify(key, prefix))
                .filter(Objects::nonNull)
                .toList());
    }

    /**
     * Spring's Redis cache has one entry for {@code 42}, {@code 42L} and {@code "42"}, and applications have come to evict
     * one by another. Here they have an entry each, so all must go.
     */
    private static Stream<Object> lookalikes(Object key) {
        if (!(key instanceof String || key instanceof Number || key instanceof UUID || key instanceof Enum)) {
            return Stream.of();
        }
        String text = key instanceof Enum<?> constant ? constant.name() : key.toString();
        List<Object> alike = new ArrayList<>(List.of(text));
        if (WHOLE_NUMBER.matcher(text).matches()) {
            long number = Long.parseLong(text);
            alike.addAll(number == (int) number ? List.of(number, (int) number) : List.of(number));
        } else if (UUID_TEXT.matcher(text).matches()) {
            alike.add(UUID.fromString(text));
        }
        return alike.stream().filter(other -> !other.equals(key));
    }
}
