package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.done;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ZERO;
import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Claim;
import io.cacheguard.domain.store.SharedStore.Claimed;
import io.cacheguard.domain.store.SharedStore.Evict;
import io.cacheguard.domain.store.SharedStore.Fill;
import io.cacheguard.domain.store.SharedStore.Filled;
import io.cacheguard.domain.store.SharedStore.Found;
import io.cacheguard.domain.store.SharedStore.Put;
import io.cacheguard.domain.store.SharedStore.Spare;
import io.cacheguard.domain.store.SharedStore.Write;
import io.cacheguard.domain.store.SharedStore.Written;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Two nodes on one {@link SharedStore}, and short ways to use them. The nodes serve all tests of a class; each test has its own keys. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init") // JUnit sets the fields before each test.
public abstract class SharedStoreFixture {

    protected static final Duration LONG = Duration.ofMinutes(5);
    protected static final Duration SHORT = Duration.ofMillis(100);

    /** Longer than a node can be wrong about the clock of a server on the same machine. */
    protected static final Duration MOMENT = Duration.ofMillis(10);

    protected static final long ME = 1;
    protected static final long OTHER = -2;
    protected static final byte[] NOTE = bytes("note");
    protected static final OptionalLong NONE = OptionalLong.empty();

    /** A ticket as its claimant holds it. */
    public record Load(SharedStore node, SharedKey key, Ticket ticket, long claimedAt) {

        public Filled fill(String value) {
            return fill(value, NONE, LONG, ZERO);
        }

        public Filled fill(String value, OptionalLong dataFrom, Duration ttl, Duration keepFor) {
            return done(node.fill(new Fill(key, ticket, claimedAt, dataFrom, bytes(value), NOTE, ttl, keepFor)));
        }
    }

    /** A call of {@link SharedStore.Listener#signalled}. */
    protected record Signal(SharedKey key, Ticket ticket, boolean released) {}

    /** What a node has heard. */
    protected static final class Heard implements SharedStore.Listener {
        public final List<Signal> signals = new CopyOnWriteArrayList<>();
        public final List<SharedKey> writes = new CopyOnWriteArrayList<>();

        @Override
        public void signalled(SharedKey key, Ticket ticket, boolean released) {
            signals.add(new Signal(key, ticket, released));
        }

        @Override
        public void written(SharedKey key) {
            writes.add(key);
        }
    }

    private static final int WARM_UP_READS = 30;

    private final List<CacheStore> opened = new ArrayList<>();
    private final List<Subscription> subscriptions = new ArrayList<>();

    protected SharedStore a;
    protected SharedStore b;

    /** What the keys of this test begin with. */
    protected String prefix;

    protected SharedKey key;

    /** Returns a store that is ready for use, and has the same shared entries as all others that this method returns. */
    protected abstract CacheStore open(String namespace);

    /** Returns the ticker of the stores. */
    protected Ticker ticker() {
        return Ticker.system();
    }

    /** Lets at least so much time pass for the stores. */
    protected void pass(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @BeforeAll
    final void openNodes() {
        opened.add(open("one"));
        opened.add(open("another"));
        a = opened.getFirst().shared().orElseThrow();
        b = opened.getLast().shared().orElseThrow();
        // A node learns a server's clock from its quickest reply, and the first replies are slow.
        for (int i = 0; i < WARM_UP_READS; i++) {
            SharedKey absent = new SharedKey("shops::absent:" + i);
            List.of(a, b).forEach(node -> done(node.read(absent, LONG, ZERO)));
        }
    }

    @BeforeEach
    final void chooseKeys() {
        prefix = "shops::" + UUID.randomUUID() + ':';
        key = key("1");
    }

    @AfterEach
    final void stopListening() {
        subscriptions.forEach(Subscription::cancel);
        subscriptions.clear();
    }

    @AfterAll
    final void closeNodes() {
        opened.forEach(CacheStore::close);
    }

    protected final SharedKey key(String rest) {
        return new SharedKey(prefix + rest);
    }

    protected final Heard listenAt(SharedStore node) {
        Heard heard = new Heard();
        subscriptions.add(node.listen(heard));
        return heard;
    }

    /** Returns a time that is clearly after all that has happened, and before all that will. */
    protected final OptionalLong instant() {
        pass(MOMENT);
        long time = ticker().nanos();
        pass(Duration.ofMillis(1));
        return OptionalLong.of(time);
    }

    protected static Claimed claim(SharedStore node, SharedKey key, Duration lead) {
        return done(node.claim(new Claim(key, false, lead, ZERO)));
    }

    /** Claims the key's ticket whether or not it has a value. */
    protected final Load load(SharedStore node, SharedKey key) {
        long claimedAt = instant().orElseThrow();
        Claimed claimed = done(node.claim(new Claim(key, true, LONG, ZERO)));
        return new Load(node, key, requireNonNull(claimed.ticket()), claimedAt);
    }

    protected static Written write(SharedStore node, long writer, Write write) {
        return done(node.write(List.of(write), writer)).getFirst();
    }

    protected static Written evict(SharedStore node, long writer, SharedKey key) {
        return write(node, writer, new Evict(key, Spare.NOTHING));
    }

    protected static Put put(SharedKey key, String value) {
        return put(key, value, NONE, NONE);
    }

    protected static Put put(SharedKey key, String value, OptionalLong begun, OptionalLong dataFrom) {
        return new Put(key, bytes(value), NOTE, LONG, begun, dataFrom);
    }

    /** Clears all keys of this test. */
    protected final Written clear(SharedStore node, long writer) {
        return clear(node, writer, key("*"), 0, false);
    }

    protected static Written clear(SharedStore node, long writer, SharedKey pattern, int batch, boolean sparingOwn) {
        done(node.fence(pattern, writer, true));
        Written swept = done(node.sweep(pattern, batch, writer, sparingOwn ? Spare.OWN : Spare.NOTHING));
        done(node.fence(pattern, writer, false));
        return swept;
    }

    protected static Optional<SharedValue> value(SharedStore node, SharedKey key) {
        return done(node.read(key, ZERO, ZERO)).map(Found::value);
    }

    /** Returns the key's value as text, with a question mark if it is doubtful. */
    protected static Optional<String> read(SharedStore node, SharedKey key) {
        return value(node, key).map(value -> new String(value.bytes(), ISO_8859_1) + (value.doubtful() ? "?" : ""));
    }

    protected static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
