package io.cacheguard.adapters.local;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A store in this process's heap, bounded by the bytes that it holds. Its shared part has the same bound again. */
public final class LocalStore implements CacheStore {

    /** The bound that applies unless another is given: 64 MiB. */
    public static final long DEFAULT_MAX_BYTES = 64L << 20;

    /** About what the JVM spends on one key besides its text and bytes. */
    private static final int OVERHEAD_BYTES = 256;

    private final Cache<CacheKey, Slot> slots;
    private final LocalSharedStore shared;
    private final Ticker ticker;
    private final long start;
    private final LocalRoster roster = new LocalRoster(this::now);
    private final AtomicLong ticketsMade = new AtomicLong();
    private final List<Consumer<Ticket>> listeners = new CopyOnWriteArrayList<>();

    public LocalStore() {
        this(DEFAULT_MAX_BYTES, Ticker.system());
    }

    public LocalStore(long maxBytes, Ticker ticker) {
        if (maxBytes <= 0) {
            throw new IllegalArgumentException("maxBytes must be positive, but is " + maxBytes);
        }
        this.ticker = ticker;
        this.start = ticker.nanos();
        this.shared = new LocalSharedStore(maxBytes, ticker);
        this.slots = Caffeine.newBuilder()
                .ticker(ticker::nanos)
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .weigher((CacheKey key, Slot slot) ->
                        OVERHEAD_BYTES + 2 * key.text().length() + slot.size())
                .expireAfter(Expiry.writing((CacheKey key, Slot slot) -> Duration.ofNanos(slot.end() - now())))
                .build();
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys) {
        long now = now();
        List<Optional<byte[]>> found = new ArrayList<>(keys.size());
        for (CacheKey key : keys) {
            Slot slot = slots.getIfPresent(key);
            found.add(slot == null ? Optional.empty() : slot.bytesAt(now));
        }
        return completedFuture(found);
    }

    @Override
    public CompletionStage<List<Claimed>> claim(List<Claim> claims) {
        return completedFuture(claims.stream().map(this::claim).toList());
    }

    private Claimed claim(Claim claim) {
        long now = now();
        Predicate<Slot> wantsTicket =
                slot -> claim.replacing() || slot.bytesAt(now).isEmpty();
        Slot claimed = slots.asMap().compute(claim.key(), (key, found) -> {
            Slot slot = found == null ? Slot.EMPTY : found;
            return wantsTicket.test(slot) ? slot.claimed(claim, now, this::newTicket) : slot;
        });
        return wantsTicket.test(claimed)
                ? new Claimed(claimed.bytesAt(now), claimed.ticketAt(now), claimed.aheadAt(now))
                : new Claimed(claimed.bytesAt(now), Optional.empty());
    }

    @Override
    public CompletionStage<List<Boolean>> fill(List<Fill> fills) {
        return completedFuture(fills.stream()
                .map(fill -> spend(
                        fill.key(),
                        fill.ticket(),
                        slot -> Slot.of(fill.bytes(), now() + fill.ttl().toNanos())))
                .toList());
    }

    @Override
    public CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets) {
        tickets.forEach((key, ticket) -> spend(key, ticket, Slot::withoutTicket));
        return completedFuture(null);
    }

    private boolean spend(CacheKey key, Ticket ticket, UnaryOperator<Slot> change) {
        AtomicBoolean spent = new AtomicBoolean();
        slots.asMap().computeIfPresent(key, (_, slot) -> {
            spent.set(slot.ticketAt(now()).equals(Optional.of(ticket)));
            return spent.get() ? change.apply(slot) : slot;
        });
        listeners.forEach(listener -> listener.accept(ticket));
        return spent.get();
    }

    @Override
    public CompletionStage<Void> revoke(List<CacheKey> keys) {
        slots.invalidateAll(keys);
        return completedFuture(null);
    }

    @Override
    public Subscription onSignal(Consumer<Ticket> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public Roster join(RosterListener listener) {
        return roster.join(listener);
    }

    @Override
    public Optional<SharedStore> shared() {
        return Optional.of(shared);
    }

    /** Loses everything, the roster too, as a Redis does that is flushed or restarted. */
    public void flush() {
        roster.beginAnew();
        slots.invalidateAll();
        shared.flush();
    }

    @Override
    public void close() {
        slots.invalidateAll();
        shared.flush();
    }

    private Ticket newTicket() {
        return new Ticket(Long.toString(ticketsMade.incrementAndGet()));
    }

    private long now() {
        return ticker.nanos() - start;
    }
}
