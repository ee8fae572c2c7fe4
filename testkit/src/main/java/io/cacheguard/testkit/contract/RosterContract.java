package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.done;
import static io.cacheguard.testkit.contract.Contracts.freshNamespace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Member;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the {@link Roster} of every {@link CacheStore} must do. */
public abstract class RosterContract {

    protected static final Duration LEASE = Duration.ofSeconds(30);
    protected static final Notice NOTICE = new Notice("shops", List.of(1L, Long.MIN_VALUE, -1L));

    private final List<CacheStore> opened = new ArrayList<>();

    /** The namespace of this test's nodes. */
    protected final String namespace = freshNamespace();

    /** Returns a store that is ready for use and shares its roster with all others of the namespace. */
    protected abstract CacheStore open(String namespace);

    /** A node, and all that it has heard. */
    protected static final class Node implements RosterListener {

        public final List<Announcement> announcements = new CopyOnWriteArrayList<>();
        public final List<Map.Entry<String, Position>> acknowledgements = new CopyOnWriteArrayList<>();
        public final AtomicInteger disconnections = new AtomicInteger();
        public final Roster roster;

        private Node(CacheStore store) {
            roster = store.join(this);
        }

        @Override
        public void announced(List<Announcement> heard) {
            announcements.addAll(heard);
        }

        @Override
        public void acknowledged(String node, Position applied) {
            acknowledgements.add(Map.entry(node, applied));
        }

        @Override
        public void disconnected() {
            disconnections.incrementAndGet();
        }

        public Renewal renew(Position applied) {
            return done(roster.renew(LEASE, applied));
        }

        public Announced announce(Notice notice) {
            return done(roster.announce(List.of(notice))).get(0);
        }

        public long mark(long key) {
            return done(roster.readMarks(List.of(key))).get(0);
        }
    }

    protected final Node node() {
        return nodeOf(open(namespace));
    }

    /** Joins the store's roster, and closes the store after the test. */
    protected final Node nodeOf(CacheStore store) {
        opened.add(store);
        return new Node(store);
    }

    @AfterEach
    void closeStores() {
        opened.forEach(CacheStore::close);
    }

    @Test
    void aWriterLearnsWhoHoldsALeaseAndForHowLong() {
        Node a = node();
        Node b = node();
        assertThat(a.announce(NOTICE).members()).isEmpty();

        Renewal renewal = b.renew(Position.NONE);

        assertThat(renewal.members()).extracting(Member::node).containsExactly(b.roster.node());
        assertThat(a.announce(NOTICE).members()).singleElement().satisfies(member -> {
            assertThat(member.node()).isEqualTo(b.roster.node()).isNotEqualTo(a.roster.node());
            assertThat(member.lease()).isBetween(LEASE.dividedBy(2), LEASE);
        });
    }

    @Test
    void aLeaseEndsByItselfOrByLeaving() {
        Node a = node();
        Node leaving = node();
        leaving.renew(Position.NONE);
        done(node().roster.renew(Duration.ofMillis(200), Position.NONE));

        done(leaving.roster.leave());

        await().untilAsserted(() -> assertThat(a.announce(NOTICE).members()).isEmpty());
        assertThat(leaving.announcements).isEmpty();
    }

    @Test
    void onlyAskingNeitherGivesNorEndsALease() {
        Node a = node();
        assertThat(done(a.roster.renew(Duration.ZERO, Position.NONE)).members()).isEmpty();
        a.renew(Position.NONE);
        assertThat(done(a.roster.renew(Duration.ZERO, Position.NONE)).members()).hasSize(1);
    }

    @Test
    void everyNodeHearsAnnouncementsWithConsecutiveNumbers() {
        Node a = node();
        Node b = node();
        Position head = b.renew(Position.NONE).head();
        Notice awkward = new Notice("a b:{c} 缓存", List.of(7L));

        List<Announcement> made = done(a.roster.announce(List.of(NOTICE, awkward))).stream()
                .map(Announced::announcement)
                .toList();

        assertThat(made)
                .containsExactly(
                        new Announcement(head.next(), a.roster.node(), NOTICE, head.roster()),
                        new Announcement(head.next().next(), a.roster.node(), awkward, head.roster()));
        await().untilAsserted(() ->
                assertThat(List.of(a.announcements, b.announcements)).containsOnly(made));
    }

    @Test
    void aRenewalGivesWhatWasMissedAndTellsOthersHowFarTheNodeHasGot() {
        Node a = node();
        Node b = node();
        Position first = a.announce(NOTICE).announcement().position();
        Announcement second = a.announce(NOTICE).announcement();

        Renewal renewal = b.renew(first);

        assertThat(renewal.missed()).containsExactly(second);
        assertThat(renewal.head()).isEqualTo(second.position());
        assertThat(a.announce(NOTICE).members()).extracting(Member::applied).containsExactly(first);
    }

    @Test
    void aPositionInAnotherRosterCountsForNothing() {
        Node a = node();
        Position head = a.announce(NOTICE).announcement().position();

        Renewal renewal = a.renew(new Position(head.roster() - 1, 0));

        assertThat(renewal.missed()).isEmpty();
        assertThat(a.renew(new Position(head.roster() - 1, 99))
                        .members()
                        .get(0)
                        .applied()
                        .reaches(head))
                .isFalse();
    }

    @Test
    void theLogReachesBackExactlyItsSize() {
        Node a = node();
        Position start = a.renew(Position.NONE).head();
        done(a.roster.announce(LongStream.rangeClosed(0, Roster.LOG_SIZE)
                .mapToObj(key -> new Notice("shops", List.of(key)))
                .toList()));

        assertThat(a.renew(start).missed()).isEmpty();
        assertThat(a.renew(start.next()).missed())
                .extracting(announcement -> announcement.position().number())
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(2, Roster.LOG_SIZE + 1).boxed().toList());
    }

    @Test
    void anAcknowledgementReachesOnlyItsWriter() {
        Node a = node();
        Node b = node();
        Position position = a.announce(NOTICE).announcement().position();

        b.roster.acknowledge(a.roster.node(), position);

        await().untilAsserted(
                        () -> assertThat(a.acknowledgements).containsExactly(Map.entry(b.roster.node(), position)));
        assertThat(b.acknowledgements).isEmpty();
    }

    @Test
    void eachClearStartsALaterEpochForItsCacheAlone() {
        Node a = node();
        Renewal before = a.renew(Position.NONE);
        Notice clear = new Notice("shops", List.of());

        long first = a.announce(clear).announcement().epoch();
        long second = a.announce(clear).announcement().epoch();

        assertThat(first).isGreaterThan(before.head().roster()).isGreaterThanOrEqualTo(before.time());
        assertThat(second).isGreaterThan(first);
        assertThat(a.announce(NOTICE).announcement().epoch()).isEqualTo(second);
        assertThat(a.renew(Position.NONE).epochs()).containsExactly(Map.entry("shops", second));
    }

    @Test
    void aMarkStartsAtTheRostersBeginningAndAlwaysMovesForward() {
        Node a = node();
        Renewal before = a.renew(Position.NONE);
        assertThat(a.mark(-5)).isEqualTo(before.head().roster());

        Marking first = done(a.roster.mark(List.of(-5L))).get(0);
        Marking second = done(node().roster.mark(List.of(-5L + Roster.MARKS))).get(0);

        assertThat(first.before()).isEqualTo(before.head().roster());
        assertThat(first.after()).isGreaterThanOrEqualTo(before.time());
        assertThat(second.before()).isEqualTo(first.after());
        assertThat(a.mark(-5)).isEqualTo(second.after()).isGreaterThan(first.after());
        assertThat(a.mark(-4)).isEqualTo(before.head().roster());
    }

    @Test
    void writersThatMarkOneKeyTogetherEachGetAMarkOfTheirOwn() {
        Node a = node();

        List<CompletionStage<List<Marking>>> marks = IntStream.range(0, 200)
                .mapToObj(i -> a.roster.mark(List.of(1L)))
                .toList();

        assertThat(marks.stream().map(mark -> done(mark).get(0).after())).doesNotHaveDuplicates();
    }

    @Test
    void namespacesShareNoRoster() {
        Node a = node();
        Node stranger = nodeOf(open(freshNamespace()));
        stranger.renew(Position.NONE);

        assertThat(a.announce(NOTICE).members()).isEmpty();

        Announcement own = stranger.announce(NOTICE).announcement();
        await().untilAsserted(() -> assertThat(stranger.announcements).containsExactly(own));
    }
}
