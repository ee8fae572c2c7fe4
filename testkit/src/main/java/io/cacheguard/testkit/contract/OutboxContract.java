package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.AWKWARD_TEXTS;
import static io.cacheguard.testkit.contract.Contracts.done;
import static io.cacheguard.testkit.contract.Contracts.freshNamespace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every {@link Outbox} must do. */
public abstract class OutboxContract {

    protected static final Duration LONG = Duration.ofMinutes(5);
    protected static final Invalidation SHOP = new Invalidation("shops", List.of("1", "2"));
    protected static final Invalidation USER = new Invalidation("users", List.of("3"));

    private static final int ALL = 10_000;

    private final List<Outbox> opened = new ArrayList<>();

    /** The namespace of this test's nodes. */
    protected final String namespace = freshNamespace();

    /** Returns an outbox, on a clock that moves by itself, that shares its rows with all others of the namespace. */
    protected abstract Outbox open(String namespace);

    /** Appends in a new transaction, passes the ids to the action while that is open, ends it, and returns the ids. */
    protected abstract List<String> appendInTransaction(
            Outbox outbox, Invalidation invalidation, Consumer<List<String>> meanwhile, boolean commit);

    /** Returns an outbox of this test's namespace, which is closed after the test. */
    protected final Outbox node() {
        return node(namespace);
    }

    private Outbox node(String namespace) {
        Outbox outbox = open(namespace);
        opened.add(outbox);
        return outbox;
    }

    @AfterEach
    final void closeNodes() {
        opened.forEach(Outbox::close);
    }

    @Test
    void anAppendedRowIsSeenByEveryNodeOnceItIsCommitted() {
        Outbox writer = node();
        Outbox relay = node();
        done(relay.stamp(LONG));

        List<String> ids = appendInTransaction(
                writer,
                SHOP,
                open -> {
                    assertThat(done(writer.pending(ALL))).isEmpty();
                    assertThat(done(relay.pending(ALL))).isEmpty();
                    assertThat(done(relay.awaited(open))).isFalse();
                },
                true);

        assertThat(done(relay.pending(ALL))).isEqualTo(Map.of(ids.get(0), SHOP));
        assertThat(done(writer.awaited(ids))).isTrue();
    }

    @Test
    void aRowThatWasRolledBackIsNeverSeen() {
        Outbox outbox = node();

        assertThat(appendInTransaction(outbox, SHOP, open -> {}, false)).isNotEmpty();

        assertThat(done(outbox.pending(ALL))).isEmpty();
    }

    @Test
    void anOpenTransactionHoldsNothingUpAndKeepsItsRow() {
        Outbox outbox = node();
        List<String> earlier = done(outbox.add(List.of(USER, USER)));

        List<String> ids = appendInTransaction(
                outbox,
                SHOP,
                open -> {
                    done(outbox.stamp(LONG));
                    done(outbox.remove(done(outbox.add(List.of(USER)))));
                    done(outbox.remove(earlier));
                    done(outbox.remove(open));
                },
                true);

        assertThat(done(outbox.pending(ALL))).containsOnlyKeys(ids);
    }

    @Test
    void addedRowsAreCommittedAndHaveIdsOfTheirOwn() {
        List<Invalidation> added = List.of(SHOP, USER, SHOP, Invalidation.ofAll("shops"));

        List<String> ids = done(node().add(added));

        Map<String, Invalidation> rows = done(node().pending(ALL));
        assertThat(rows).containsOnlyKeys(ids);
        assertThat(rows.values()).containsExactlyInAnyOrderElementsOf(added);
    }

    @Test
    void anyKeyComesBackExactly() {
        List<String> keys = Stream.concat(
                        AWKWARD_TEXTS.stream(),
                        Stream.of("k", "\0", "\uD83D", "缓").map(unit -> unit.repeat(CacheKey.MAX_LENGTH)))
                .toList();
        Outbox outbox = node();

        appendInTransaction(outbox, new Invalidation("shops", keys), open -> {}, true);

        assertThat(keysIn(outbox)).containsExactlyInAnyOrderElementsOf(keys);
    }

    @Test
    void theEmptyKeyDoesNotStandForAllKeys() {
        Invalidation empty = new Invalidation("shops", List.of(""));
        Outbox outbox = node();

        done(outbox.add(List.of(empty)));

        assertThat(done(outbox.pending(ALL)).values()).containsExactly(empty);
    }

    @Test
    void aHugeInvalidationLosesNoKey() {
        List<String> keys = IntStream.range(0, 5 * CacheGuard.MAX_BATCH)
                .mapToObj(key -> "key-" + key)
                .sorted()
                .toList();
        Outbox outbox = node();

        List<String> ids = appendInTransaction(outbox, new Invalidation("shops", keys), open -> {}, true);

        assertThat(done(outbox.pending(ALL))).containsOnlyKeys(ids);
        assertThat(keysIn(outbox).stream().sorted().toList()).isEqualTo(keys);
    }

    @Test
    void anyCacheNameComesBackExactly() {
        List<Invalidation> added = Stream.of("shops", "Shops", "shöps", "o'; --", "缓存", "😀".repeat(200))
                .map(Invalidation::ofAll)
                .toList();
        Outbox outbox = node();

        done(outbox.add(added));

        assertThat(done(outbox.pending(ALL)).values()).containsExactlyInAnyOrderElementsOf(added);
    }

    @Test
    void namespacesThatDifferOnlyInCaseOrAccentShareNothing() {
        Outbox outbox = node();
        done(outbox.stamp(LONG));
        List<String> ids = done(outbox.add(List.of(SHOP)));

        for (String other : List.of(namespace.toUpperCase(Locale.ROOT), namespace.replace('e', 'é'))) {
            Outbox stranger = node(other);
            assertThat(done(stranger.pending(ALL))).isEmpty();
            assertThat(done(stranger.awaited(done(stranger.add(List.of(USER))))))
                    .isFalse();
        }

        assertThat(done(outbox.pending(ALL))).containsOnlyKeys(ids);
    }

    @Test
    void theLongestNamespaceWorks() {
        Outbox outbox = node(namespace + "😀".repeat(200 - namespace.length()));

        done(outbox.stamp(LONG));

        assertThat(done(outbox.awaited(done(outbox.add(List.of(SHOP)))))).isTrue();
    }

    @Test
    void aBacklogIsDrainedPageByPage() {
        Outbox outbox = node();
        done(outbox.add(Stream.generate(() -> SHOP).limit(2_500).toList()));

        for (int expected : List.of(1_000, 1_000, 500, 0)) {
            Map<String, Invalidation> page = done(outbox.pending(1_000));
            assertThat(page).hasSize(expected);
            done(outbox.remove(page.keySet()));
        }
    }

    @Test
    void removingTakesOnlyThoseRowsAndMayBeRepeated() {
        Outbox outbox = node();
        List<String> removed = done(outbox.add(List.of(SHOP)));
        List<String> kept = done(outbox.add(List.of(USER)));

        done(node().remove(removed));
        done(outbox.remove(removed));

        assertThat(done(outbox.pending(ALL))).containsOnlyKeys(kept);
    }

    @Test
    void nodesMayRemoveTheSameRowsAtOnce() {
        List<Outbox> nodes = Stream.generate(this::node).limit(4).toList();
        List<String> ids =
                done(nodes.get(0).add(Stream.generate(() -> SHOP).limit(500).toList()));

        nodes.stream().map(node -> node.remove(ids)).toList().forEach(Contracts::done);

        assertThat(done(nodes.get(0).pending(ALL))).isEmpty();
    }

    @Test
    void rowsAreAwaitedWhileOneIsLeftAndTheStampLasts() {
        Outbox outbox = node();
        List<String> ids =
                done(outbox.add(Stream.generate(() -> SHOP).limit(1_500).toList()));
        assertThat(done(outbox.awaited(ids))).isFalse();

        done(node().stamp(LONG));
        done(outbox.remove(ids.subList(0, ids.size() - 1)));
        assertThat(done(outbox.awaited(ids))).isTrue();

        done(outbox.add(List.of(USER)));
        done(outbox.remove(ids));
        assertThat(done(outbox.awaited(ids))).isFalse();
    }

    @Test
    void aStampRunsOutNoSoonerThanItShouldAndCanBeRenewed() {
        Outbox outbox = node();
        List<String> ids = done(outbox.add(List.of(SHOP)));
        Duration duration = Duration.ofMillis(700);
        long before = System.nanoTime();

        done(outbox.stamp(duration));

        await().pollInterval(Duration.ofMillis(10)).until(() -> !done(outbox.awaited(ids)));
        assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThanOrEqualTo(duration);
        done(outbox.stamp(LONG));
        assertThat(done(outbox.awaited(ids))).isTrue();
    }

    @Test
    void aStampIsNeverShortened() {
        Outbox outbox = node();
        List<String> ids = done(outbox.add(List.of(SHOP)));

        done(outbox.stamp(LONG));
        done(node().stamp(Duration.ofMillis(1)));

        await().during(Duration.ofMillis(200)).until(() -> done(outbox.awaited(ids)));
    }

    @Test
    void manyNodesMayMakeTheFirstStampAtOnce() {
        List<Outbox> nodes = Stream.generate(this::node).limit(8).toList();
        List<String> ids = done(nodes.get(0).add(List.of(SHOP)));

        List<CompletionStage<Void>> stamps = IntStream.range(0, nodes.size())
                .mapToObj(i -> nodes.get(i).stamp(i == nodes.size() - 1 ? LONG : Duration.ofMillis(1)))
                .toList();

        stamps.forEach(Contracts::done);
        await().during(Duration.ofMillis(200)).until(() -> done(nodes.get(0).awaited(ids)));
    }

    @Test
    void emptyListsAreAccepted() {
        Outbox outbox = node();
        done(outbox.stamp(LONG));

        assertThat(done(outbox.add(List.of()))).isEmpty();
        assertThat(done(outbox.awaited(List.of()))).isFalse();
        done(outbox.remove(List.of()));
    }

    @Test
    void rowsOutliveANodeThatIsClosedTwice() {
        Outbox outbox = node();
        List<String> ids = done(outbox.add(List.of(SHOP)));

        outbox.close();
        outbox.close();

        assertThat(done(node().pending(ALL))).containsOnlyKeys(ids);
    }

    private static List<String> keysIn(Outbox outbox) {
        return done(outbox.pending(ALL)).values().stream()
                .flatMap(row -> row.keys().stream())
                .toList();
    }
}
