package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.HeadStart;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * A store in Redis: standalone, behind Sentinel, or a Cluster. It runs on Lettuce, Jedis or Redisson, and
 * always talks to masters. If Redis is down at the start, it joins when Redis appears.
 */
public final class RedisStore implements CacheStore {

    private static final Script STAMPED_READ = Script.load("server", "stamped", "read");
    private static final Script STAMPED_CLAIM = Script.load("server", "stamped", "claim");
    private static final Script STAMPED_FILL = Script.load("server", "stamped", "fill");
    private static final Script PLAIN_CLAIM = Script.load("plain", "claim");
    private static final Script PLAIN_FILL = Script.load("plain", "fill");
    private static final byte[] NOTHING = {};
    private static final HeadStart NO_HEAD_START = new HeadStart("", Duration.ZERO);

    private final KeyLayout layout;
    private final Inbox inbox = new Inbox();
    private final Nonces nonces = new Nonces();
    private final Link link;
    private final SharedRedisStore shared;
    private final Lane<CacheKey, Optional<byte[]>> reads;
    private final Lane<Claim, Claimed> claims;
    private final Lane<Fill, Boolean> fills;
    private final Lane<CacheKey, Boolean> revocations;

    private RedisStore(Driver driver, String namespace) {
        layout = new KeyLayout(Settings.name("namespace", namespace), driver.database(), driver.cluster());
        SharedMessages messages = new SharedMessages();
        Map<String, Consumer<byte[]>> channels = new HashMap<>(inbox.channels(layout));
        channels.putAll(messages.channels());
        link = driver.connect(layout, channels, () -> {
            inbox.disconnected();
            messages.disconnected();
        });
        shared = new SharedRedisStore(link, messages);
        reads = new Lane<>(link, layout::entry, keys -> stamped() ? sendStampedReads(keys) : sendReads(keys));
        claims = new Lane<>(link, claim -> layout.entry(claim.key()), this::sendClaims);
        fills = new Lane<>(link, fill -> layout.entry(fill.key()), this::sendFills);
        revocations = new Lane<>(link, layout::entry, this::sendRevocations);
    }

    /**
     * Connects to the Redis that the factory is set up for, with its credentials and TLS. A factory of Lettuce or Jedis is
     * neither used nor changed. Redisson's is used, so the store has to be closed before its client is shut down.
     *
     * @param namespace what keeps this application and environment apart from others on the same Redis
     * @throws IllegalArgumentException if there is a {@link #refusal} of the factory
     */
    public static RedisStore connect(RedisConnectionFactory settings, String namespace) {
        return new RedisStore(Driver.of(settings), namespace);
    }

    /** Connects with Lettuce to a URI such as {@code redis://127.0.0.1:6379} or {@code rediss://user:password@host/2}. */
    public static RedisStore connect(String uri, String namespace) {
        return connect(LettuceDriver.settings(uri), namespace);
    }

    /** Returns why the store cannot use the factory, or nothing if it can. It does not connect. */
    public static Optional<String> refusal(RedisConnectionFactory factory) {
        try {
            Driver.of(factory);
            return Optional.empty();
        } catch (Driver.UnusableFactoryException e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    /** Tells whether two factories are one object, or are both usable and name the same standalone host, port and database. */
    @SuppressWarnings("ReferenceEquality") // A proxy's equals may speak for its target.
    public static boolean sameServer(RedisConnectionFactory a, RedisConnectionFactory b) {
        return a == b
                || address(a)
                        .filter(address -> address(b).equals(Optional.of(address)))
                        .isPresent();
    }

    private static Optional<Driver.Address> address(RedisConnectionFactory factory) {
        return refusal(factory).isPresent()
                ? Optional.empty()
                : Driver.of(factory).standalone();
    }

    /** Returns {@code SET NX PX} locks that use this store's connection and namespace, and end with it. */
    public LockProvider setNxLocks() {
        return setNxLocks(LockProvider.DEFAULT_HOLD_TIME);
    }

    /** Like {@link #setNxLocks()}, with the time for which the lock of a node that died stays taken. */
    public LockProvider setNxLocks(Duration holdTime) {
        return new SetNxLocks(link, layout, Settings.duration("holdTime", holdTime), Ticker.system());
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys) {
        return reads.submit(keys);
    }

    @Override
    public CompletionStage<List<Claimed>> claim(List<Claim> batch) {
        return claims.submit(batch);
    }

    @Override
    public CompletionStage<List<Boolean>> fill(List<Fill> batch) {
        return fills.submit(batch);
    }

    @Override
    public CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets) {
        return fills.submit(tickets.entrySet().stream()
                        .map(ticket -> new Fill(ticket.getKey(), ticket.getValue(), NOTHING, Duration.ZERO))
                        .toList())
                .thenAccept(spent -> {});
    }

    @Override
    public CompletionStage<Void> revoke(List<CacheKey> keys) {
        return revocations.submit(keys).thenAccept(revoked -> {});
    }

    @Override
    public Subscription onSignal(Consumer<Ticket> listener) {
        return inbox.onSignal(listener);
    }

    @Override
    public Roster join(RosterListener listener) {
        return new RedisRoster(link, layout, inbox, listener);
    }

    @Override
    public Optional<SharedStore> shared() {
        return Optional.of(shared);
    }

    @Override
    public void close() {
        link.close();
    }

    /** Where the link cannot tell that a server was replaced, each entry and ticket names the server that stored it. */
    private boolean stamped() {
        return !link.reportsDisconnects();
    }

    private CompletionStage<List<Optional<byte[]>>> sendStampedReads(List<CacheKey> keys) {
        Script.Call call = STAMPED_READ.call();
        keys.forEach(key -> call.key(layout.entry(key)));
        return call.sendOn(link)
                .thenApply(replies -> replies.stream()
                        .map(reply -> Optional.ofNullable((byte[]) reply))
                        .toList());
    }

    private CompletionStage<List<Optional<byte[]>>> sendReads(List<CacheKey> keys) {
        byte[][] entries = new byte[keys.size()][];
        Arrays.setAll(entries, i -> layout.entry(keys.get(i)));
        return link.mget(entries);
    }

    private CompletionStage<List<Claimed>> sendClaims(List<Claim> batch) {
        Script.Call call = (stamped() ? STAMPED_CLAIM : PLAIN_CLAIM).call().arg(nonces.next());
        for (Claim claim : batch) {
            call.key(layout.entry(claim.key())).key(layout.ticket(claim.key()));
            call.arg(claim.lifetime().toMillis()).arg(claim.replacing() ? 1 : 0);
            HeadStart start = claim.headStart().orElse(NO_HEAD_START);
            call.arg(start.holder()).arg(start.length().toMillis());
        }
        return call.sendOn(link).thenApply(reply -> {
            List<Claimed> claimed = new ArrayList<>(batch.size());
            for (int i = 0; i < reply.size(); i += 2) {
                claimed.add(claimed((byte[]) reply.get(i), (byte[]) reply.get(i + 1)));
            }
            return claimed;
        });
    }

    private static Claimed claimed(byte @Nullable [] bytes, byte @Nullable [] ticket) {
        if (ticket == null) {
            return new Claimed(Optional.ofNullable(bytes), Optional.empty());
        }
        String text = new String(ticket, US_ASCII);
        int space = text.indexOf(' ');
        return new Claimed(
                Optional.ofNullable(bytes),
                Optional.of(new Ticket(text.substring(0, space))),
                Optional.of(text.substring(space + 1)).filter(holder -> !holder.isEmpty()));
    }

    private CompletionStage<List<Boolean>> sendFills(List<Fill> batch) {
        Script.Call call = (stamped() ? STAMPED_FILL : PLAIN_FILL).call().arg(layout.signals());
        batch.forEach(fill -> call.key(layout.entry(fill.key())));
        for (Fill fill : batch) {
            call.key(layout.ticket(fill.key()));
            call.arg(fill.ticket().id()).arg(fill.bytes()).arg(fill.ttl().toMillis());
        }
        return call.sendOn(link).thenApply(Script::flags);
    }

    private CompletionStage<List<Boolean>> sendRevocations(List<CacheKey> keys) {
        byte[][] both = keys.stream()
                .flatMap(key -> Stream.of(layout.ticket(key), layout.entry(key)))
                .toArray(byte[][]::new);
        return link.del(both)
                .thenAccept(_ -> {})
                .exceptionallyCompose(
                        failure -> ErrorReply.TRYAGAIN.caused(failure) ? deleteInTurn(both) : failedFuture(failure))
                .thenApply(_ -> Collections.nCopies(keys.size(), true));
    }

    /** A slot that is being moved takes one key at a time. A ticket goes before its entry, so that no fill comes between. */
    private CompletionStage<Void> deleteInTurn(byte[][] keys) {
        CompletionStage<Void> last = completedFuture(null);
        for (byte[] key : keys) {
            last = last.thenCompose(_ -> link.del(key).thenAccept(_ -> {}));
        }
        return last;
    }
}
