package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.AWKWARD_TEXTS;
import static io.cacheguard.testkit.contract.Contracts.done;
import static io.cacheguard.testkit.contract.Contracts.freshNamespace;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.HeadStart;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every {@link CacheStore} must do. */
public abstract class CacheStoreContract {

    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Duration SHORT = Duration.ofMillis(400);

    protected static final CacheKey KEY = new CacheKey("shops", "1");

    private final List<CacheStore> opened = new ArrayList<>();

    /** The namespace of this test's nodes. */
    protected final String namespace = freshNamespace();

    /** Returns a store that is ready for use and shares its entries with all others of the namespace. */
    protected abstract CacheStore open(String namespace);

    /** Opens a store in this test's namespace, and closes it after the test. */
    protected final CacheStore node() {
        return closedAfterTest(open(namespace));
    }

    protected final CacheStore closedAfterTest(CacheStore store) {
        opened.add(store);
        return store;
    }

    @AfterEach
    void closeStores() {
        opened.forEach(CacheStore::close);
    }

    @Test
    void whatOneNodeFillsAnotherReads() {
        CacheStore a = node();
        CacheStore b = node();
        assertThat(read(b, KEY)).isEmpty();

        assertThat(fill(a, KEY, ticket(a, KEY), "v")).isTrue();

        assertThat(read(b, KEY)).contains("v");
    }

    @Test
    void claimantsShareATicketUntilItIsSpent() {
        CacheStore a = node();
        Ticket ticket = ticket(a, KEY);
        assertThat(ticket.id()).matches("[A-Za-z0-9-]+");
        assertThat(ticket(node(), KEY)).isEqualTo(ticket);

        assertThat(fill(a, KEY, ticket, "first")).isTrue();

        assertThat(fill(a, KEY, ticket, "second")).isFalse();
        assertThat(read(a, KEY)).contains("first");
    }

    @Test
    void aRevokedTicketNeverFills() {
        CacheStore a = node();
        CacheStore b = node();
        Ticket old = ticket(a, KEY);

        done(b.revoke(List.of(KEY)));

        assertThat(fill(a, KEY, old, "old")).isFalse();
        Ticket fresh = ticket(b, KEY);
        assertThat(fill(a, KEY, old, "old")).isFalse();
        assertThat(fill(b, KEY, fresh, "new")).isTrue();
        assertThat(fill(a, KEY, old, "old")).isFalse();
        assertThat(read(a, KEY)).contains("new");
    }

    @Test
    void revokingRemovesBytesAndTicketTogether() {
        CacheStore a = node();
        fill(a, KEY, ticket(a, KEY), "v");
        Ticket replacing = ticket(a, KEY);

        done(a.revoke(List.of(KEY, new CacheKey("shops", "never stored"))));

        assertThat(read(a, KEY)).isEmpty();
        assertThat(fill(a, KEY, replacing, "old")).isFalse();
    }

    @Test
    void aClaimOnStoredBytesGetsATicketOnlyIfItIsReplacing() {
        CacheStore a = node();
        fill(a, KEY, ticket(a, KEY), "v");

        Claimed plain = claim(a, new Claim(KEY, LONG, false));
        Claimed replacing = claim(a, new Claim(KEY, LONG, true));

        assertThat(text(plain.bytes())).contains("v");
        assertThat(plain.ticket()).isEmpty();
        assertThat(text(replacing.bytes())).contains("v");
        assertThat(read(a, KEY)).contains("v");
        assertThat(fill(a, KEY, replacing.ticket().orElseThrow(), "w")).isTrue();
        assertThat(read(a, KEY)).contains("w");
    }

    @Test
    void noTicketIsMadeTwice() {
        CacheStore a = node();
        List<CacheKey> keys = keys(50);
        Set<Ticket> seen = new HashSet<>();
        for (int round = 0; round < 20; round++) {
            seen.addAll(tickets(a, keys));
            done(a.revoke(keys));
        }
        assertThat(seen).hasSize(1000);
    }

    @Test
    void abandoningSpendsOnlyTheCurrentTicket() {
        CacheStore a = node();
        Ticket first = ticket(a, KEY);
        done(a.abandon(Map.of(KEY, first)));
        assertThat(fill(a, KEY, first, "v")).isFalse();
        Ticket second = ticket(a, KEY);

        done(a.abandon(Map.of(KEY, first)));

        assertThat(fill(a, KEY, second, "v")).isTrue();
    }

    @Test
    void bytesExpireAfterTheirTtl() {
        CacheStore a = node();
        Ticket ticket = ticket(a, KEY);
        long start = System.nanoTime();
        assertThat(done(a.fill(List.of(new Fill(KEY, ticket, new byte[] {1}, SHORT)))))
                .containsExactly(true);

        await().pollInterval(Duration.ofMillis(10)).until(() -> read(a, KEY).isEmpty());

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(SHORT.minusMillis(2));
    }

    @Test
    void aTicketLastsAsLongAsItsLongestClaimAsks() {
        CacheStore a = node();
        CacheKey extended = new CacheKey("shops", "extended");
        Ticket kept = done(a.claim(List.of(
                        new Claim(extended, SHORT, false),
                        new Claim(extended, LONG, false),
                        new Claim(extended, SHORT.plusMillis(1), false))))
                .get(0)
                .ticket()
                .orElseThrow();
        Ticket lapsing = claim(a, new Claim(KEY, SHORT, false)).ticket().orElseThrow();

        await().pollDelay(SHORT.multipliedBy(2)).until(() -> !fill(a, KEY, lapsing, "v"));

        assertThat(read(a, KEY)).isEmpty();
        assertThat(fill(a, extended, kept, "v")).isTrue();
    }

    @Test
    void everyNodeHearsOfFillsRefusalsAndAbandonedTickets() {
        CacheStore a = node();
        List<Ticket> heard = new CopyOnWriteArrayList<>();
        List<Ticket> heardAfterCancel = new CopyOnWriteArrayList<>();
        CacheStore b = node();
        b.onSignal(heard::add);
        b.onSignal(heardAfterCancel::add).cancel();
        List<CacheKey> keys = keys(3);
        List<Ticket> tickets = tickets(a, keys);
        assertThat(tickets(b, keys)).isEqualTo(tickets);

        fill(a, keys.get(0), tickets.get(0), "v");
        done(a.revoke(List.of(keys.get(1))));
        fill(a, keys.get(1), tickets.get(1), "v");
        done(a.abandon(Map.of(keys.get(2), tickets.get(2))));

        await().untilAsserted(() -> assertThat(heard).hasSameElementsAs(tickets));
        assertThat(heardAfterCancel).isEmpty();
    }

    @Test
    void namespacesShareNeitherEntriesNorSignals() {
        CacheStore a = node();
        CacheStore stranger = closedAfterTest(open(freshNamespace()));
        List<Ticket> heard = new CopyOnWriteArrayList<>();
        stranger.onSignal(heard::add);

        fill(a, KEY, awaitedTicket(a, KEY), "ours");
        assertThat(read(stranger, KEY)).isEmpty();
        Ticket theirs = awaitedTicket(stranger, KEY);
        fill(stranger, KEY, theirs, "theirs");
        done(stranger.revoke(List.of(KEY)));

        assertThat(read(a, KEY)).contains("ours");
        await().untilAsserted(() -> assertThat(heard).containsOnly(theirs));
    }

    @Test
    void aHeadStartBelongsToTheClaimThatMadeTheTicketAndEndsByItself() {
        CacheStore a = node();
        CacheStore b = node();
        Claimed first = claim(a, withHeadStart(KEY, "a@1", LONG));
        Claimed second = claim(b, withHeadStart(KEY, "b@1", LONG));
        assertThat(List.of(first, second))
                .allSatisfy(claimed -> assertThat(claimed.ahead()).contains("a@1"));
        assertThat(second.ticket()).isEqualTo(first.ticket());

        done(a.revoke(List.of(KEY)));
        Claimed brief = claim(b, withHeadStart(KEY, "b@1", Duration.ofMillis(50)));
        assertThat(brief.ahead()).contains("b@1");
        await().until(() -> claim(a, withHeadStart(KEY, "a@1", LONG)).ahead().isEmpty());
        assertThat(fill(b, KEY, brief.ticket().orElseThrow(), "late")).isTrue();
    }

    @Test
    void awkwardKeysAreIndependentEntries() {
        CacheStore a = node();
        List<CacheKey> keys =
                new ArrayList<>(List.of(new CacheKey("a:b", "c"), new CacheKey("a", "b:c"), new CacheKey("{a}", "")));
        AWKWARD_TEXTS.forEach(text -> keys.add(new CacheKey("shops", text)));

        assertEachKeepsItsOwnBytes(a, keys);
    }

    @Test
    void aLargeBatchKeepsItsOrder() {
        assertEachKeepsItsOwnBytes(node(), keys(CacheGuard.MAX_BATCH));
    }

    @Test
    void emptyBatchesSucceed() {
        CacheStore a = node();
        assertThat(done(a.read(List.of()))).isEmpty();
        assertThat(done(a.claim(List.of()))).isEmpty();
        assertThat(done(a.fill(List.of()))).isEmpty();
        done(a.abandon(Map.of()));
        done(a.revoke(List.of()));
    }

    @Test
    void anyBytesComeBackUnchanged() {
        CacheStore a = node();
        for (int size : new int[] {0, 1, 1 << 20}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);

            done(a.fill(List.of(new Fill(KEY, ticket(a, KEY), bytes, LONG))));

            assertThat(done(a.read(List.of(KEY))).get(0).orElseThrow()).isEqualTo(bytes);
            assertThat(claim(a, new Claim(KEY, LONG, false)).bytes().orElseThrow())
                    .isEqualTo(bytes);
        }
    }

    @Test
    void simultaneousCallersEachGetTheirOwnResults() {
        CacheStore a = node();
        List<CompletableFuture<Void>> callers = keys(16).stream()
                .map(key -> CompletableFuture.runAsync(
                        () -> {
                            for (int round = 0; round < 50; round++) {
                                assertThat(fill(a, key, ticket(a, key), key.text() + round))
                                        .isTrue();
                                assertThat(read(a, key)).contains(key.text() + round);
                                done(a.revoke(List.of(key)));
                                assertThat(read(a, key)).isEmpty();
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();

        callers.forEach(Contracts::done);
    }

    private static void assertEachKeepsItsOwnBytes(CacheStore store, List<CacheKey> keys) {
        List<Ticket> tickets = tickets(store, keys);
        List<String> values =
                IntStream.range(0, keys.size()).mapToObj(String::valueOf).toList();
        List<Fill> fills = IntStream.range(0, keys.size())
                .mapToObj(
                        i -> new Fill(keys.get(i), tickets.get(i), values.get(i).getBytes(UTF_8), LONG))
                .toList();

        assertThat(done(store.fill(fills))).containsOnly(true);

        assertThat(done(store.read(keys)))
                .map(bytes -> text(bytes).orElseThrow())
                .isEqualTo(values);
        done(store.revoke(keys));
        assertThat(done(store.read(keys))).containsOnly(Optional.empty());
    }

    private static List<CacheKey> keys(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new CacheKey("shops", "key " + i))
                .toList();
    }

    private static List<Ticket> tickets(CacheStore store, List<CacheKey> keys) {
        return done(store.claim(
                        keys.stream().map(key -> new Claim(key, LONG, true)).toList()))
                .stream()
                .map(claimed -> claimed.ticket().orElseThrow())
                .toList();
    }

    private static Claim withHeadStart(CacheKey key, String holder, Duration length) {
        return new Claim(key, LONG, false, Optional.of(new HeadStart(holder, length)));
    }

    private static Claimed claim(CacheStore store, Claim claim) {
        return done(store.claim(List.of(claim))).get(0);
    }

    private static Optional<String> text(Optional<byte[]> bytes) {
        return bytes.map(present -> new String(present, UTF_8));
    }

    protected static Ticket ticket(CacheStore store, CacheKey key) {
        return tickets(store, List.of(key)).get(0);
    }

    /** Claims twice, as a loader and one who waits for it do. */
    protected static Ticket awaitedTicket(CacheStore store, CacheKey key) {
        ticket(store, key);
        return ticket(store, key);
    }

    protected static boolean fill(CacheStore store, CacheKey key, Ticket ticket, String value) {
        return done(store.fill(List.of(new Fill(key, ticket, value.getBytes(UTF_8), LONG))))
                .get(0);
    }

    protected static Optional<String> read(CacheStore store, CacheKey key) {
        return text(done(store.read(List.of(key))).get(0));
    }
}
