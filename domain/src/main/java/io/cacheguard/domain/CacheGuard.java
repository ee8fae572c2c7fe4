package io.cacheguard.domain;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One named cache in front of an origin, such as a database table. Safe for use by any number of threads.
 *
 * <p>However many callers on however many nodes miss a key together, one of them runs the loader, on its own thread,
 * and the others wait for its result. Every caller gets a value of its own, which it may change freely. A fault of the
 * store or the lock never fails a call: the origin answers instead.
 *
 * <p>Every read may block, for at most {@link CachePolicy#maxWait()} plus its own load, and may throw a {@link
 * CacheGuardException}: a {@link LoadFailedException} if the load that it ran or waited for threw, an {@link
 * OverloadedException} if that load was shed, or a {@link
 * WaitAbortedException} if it gave up waiting.
 *
 * @param <K> the type of keys, which are never null
 * @param <V> the type of values
 */
public interface CacheGuard<K, V> {

    /** The most keys that one call of {@link #getAll} takes. */
    int MAX_BATCH = 10_000;

    /** Returns the name that identifies this cache on every node. */
    String name();

    /** Returns the key's value, loading it on a miss, or nothing if the origin has none. */
    default Optional<V> get(K key) {
        return answer(key).value();
    }

    /** Like {@link #get(Object)}, but a load that falls to this call runs the given loader instead of the cache's. */
    default Optional<V> get(K key, Loader<K, V> loader) {
        return answer(key, loader).value();
    }

    /** Like {@link #get(Object)}, and tells where the result came from. */
    Answer<V> answer(K key);

    /** Like {@link #get(Object, Loader)}, and tells where the result came from. */
    Answer<V> answer(K key, Loader<K, V> loader);

    /**
     * Like {@link #get(Object)}, but holds no thread while it waits. A load that falls to it runs on one of the node's
     * background threads, and so may the future's dependants. Inside a transaction, whose data only its own thread sees, it
     * reads on that thread before it returns.
     */
    default CompletableFuture<Optional<V>> getAsync(K key) {
        return answerAsync(key).thenApply(Answer::value);
    }

    /** Like {@link #getAsync}, and tells where the result came from. */
    CompletableFuture<Answer<V>> answerAsync(K key);

    /** Like {@link #answerAsync(Object)}, with a loader for this call, which may be an {@link AsyncLoader}. */
    CompletableFuture<Answer<V>> answerAsync(K key, Loader<K, V> loader);

    /** Returns the key's fresh value or absence if it is cached. It neither loads nor waits for a load. */
    Optional<Answer<V>> peek(K key);

    /** Like {@link #peek}, but holds no thread while it waits. */
    CompletableFuture<Optional<Answer<V>>> peekAsync(K key);

    /**
     * Returns the values of those keys that have one, in the order asked for. The keys that this call has to load go to
     * the origin together if the loader is a {@link BatchLoader}.
     *
     * @throws IllegalArgumentException if there are more than {@link #MAX_BATCH} keys
     */
    default Map<K, V> getAll(Collection<? extends K> keys) {
        Map<K, V> values = new LinkedHashMap<>();
        answerAll(keys).forEach((key, answer) -> answer.value().ifPresent(value -> values.put(key, value)));
        return values;
    }

    /** Like {@link #getAll}, with an answer for every key. */
    Map<K, Answer<V>> answerAll(Collection<? extends K> keys);

    /**
     * Tells every node that the key's value has changed at the origin. Call it after the write. Once it returns, no
     * later read gets the earlier value, not even from a load that was already running.
     *
     * <p>Inside a transaction it takes effect with the commit and is dropped on rollback; meanwhile that transaction
     * reads the key from the origin. It waits until every node has dropped its copy, for at most one lease. If the store
     * is out of reach, it returns normally and is delivered later.
     */
    default void invalidate(K key) {
        invalidateAll(List.of(key));
    }

    /** Like {@link #invalidate}, for any number of keys. */
    void invalidateAll(Collection<? extends K> keys);

    /** Like {@link #invalidate}, for every key. It takes the same short time however many there are. */
    void clear();

    /**
     * Like {@link #invalidate}, and caches the value that the caller's transaction has written, unless another write of
     * the key may have overlapped that transaction. Outside a transaction nobody knows when the write began, so this only
     * invalidates: use {@link #write} there.
     */
    void put(K key, V value);

    /**
     * Runs a write that returns the key's new value, then {@linkplain #put puts} and returns that value. If the write
     * throws, the key is invalidated all the same, and the exception comes out unchanged.
     */
    V write(K key, Supplier<? extends V> write);

    /** Notes that a write begins now, or began with the caller's transaction. It costs nothing if it is never used. */
    PendingWrite<K, V> beginWrite();
}
