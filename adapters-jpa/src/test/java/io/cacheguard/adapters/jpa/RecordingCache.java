package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.PendingWrite;
import io.cacheguard.domain.outbox.Invalidation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A cache that only records how it is invalidated. */
final class RecordingCache<K> implements CacheGuard<K, Object> {

    /** @param keys none for {@code clear} */
    record Call(Set<?> keys, boolean inTransaction) {

        static final Call CLEAR_INSIDE = inside();

        static Call inside(Object... keys) {
            return new Call(Set.of(keys), true);
        }

        static Call outside(Object... keys) {
            return new Call(Set.of(keys), false);
        }
    }

    private final List<Call> calls = new ArrayList<>();

    /** Runs during each call. */
    Consumer<Invalidation> onCall = invalidation -> {};

    /** Returns the calls since it was last asked. */
    List<Call> take() {
        List<Call> taken = List.copyOf(calls);
        calls.clear();
        return taken;
    }

    @Override
    public String name() {
        return "recording";
    }

    @Override
    public void invalidateAll(Collection<? extends K> keys) {
        if (keys.isEmpty()) {
            throw new AssertionError("Called with no keys");
        }
        record(keys);
    }

    @Override
    public void clear() {
        record(List.of());
    }

    private void record(Collection<?> keys) {
        calls.add(new Call(Set.copyOf(keys), TransactionSynchronizationManager.isActualTransactionActive()));
        onCall.accept(
                new Invalidation(name(), keys.stream().map(String::valueOf).toList()));
    }

    @Override
    public Answer<Object> answer(K key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Answer<Object> answer(K key, Loader<K, Object> loader) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<K, Answer<Object>> answerAll(Collection<? extends K> keys) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Answer<Object>> answerAsync(K key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void put(K key, Object value) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Object write(K key, Supplier<?> write) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Answer<Object>> answerAsync(K key, Loader<K, Object> loader) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Optional<Answer<Object>> peek(K key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Optional<Answer<Object>>> peekAsync(K key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public PendingWrite<K, Object> beginWrite() {
        throw new UnsupportedOperationException();
    }
}
