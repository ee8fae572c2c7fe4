package io.cacheguard.system;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.WaitAbortedException.Reason;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.FakeClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How several nodes load, whichever lock they use. Settings are the defaults unless a test says otherwise. */
abstract class LoadingContract {

    static final Duration SHORT_HOLD_TIME = Duration.ofSeconds(1);
    static final String KEY = "k";

    private static final Duration PROMPTLY = Duration.ofSeconds(3);

    final Origin origin = new Origin();
    final List<Node> nodes = new ArrayList<>();

    /** Opens the adapters of one more node of this test. */
    abstract Adapters adapters(Duration holdTime);

    /** Counts the locks that this test's loads hold. */
    abstract int locksHeld();

    @AfterEach
    void closeNodes() {
        origin.close();
        nodes.forEach(Node::close);
    }

    @Test
    void aThousandThreadsOnEachOfTwoKeysMakeTwoLoadsInParallel() {
        Node node = node();
        Origin.Stall left = origin.stallNextLoadOf("left");
        Origin.Stall right = origin.stallNextLoadOf("right");
        List<String> keys = IntStream.range(0, 2000)
                .mapToObj(i -> i % 2 == 0 ? "left" : "right")
                .toList();

        List<Call<String>> calls = Call.together(
                keys.stream().<Callable<String>>map(key -> () -> node.read(key)).toList());
        left.awaitReached();
        right.awaitReached();
        Call.awaitOverlap(calls);
        left.resume();
        right.resume();

        assertThat(Call.results(calls)).isEqualTo(keys.stream().map(origin::row).toList());
        assertThat(origin.loads("left")).isOne();
        assertThat(origin.loads("right")).isOne();
        awaitNothingLeft();
    }

    @Test
    void aStampedeOverSeveralNodesMakesOneLoad() {
        List<Node> three = List.of(node(), node(), node());
        Origin.Stall stall = origin.stallNextLoadOf(KEY);

        List<Call<String>> calls = stampede(three, 300, KEY);
        stall.awaitReached();
        Call.awaitOverlap(calls);
        stall.resume();

        assertThat(Call.results(calls)).containsOnly(origin.row(KEY));
        assertThat(origin.loads(KEY)).isOne();
        awaitNothingLeft();
    }

    @Test
    void callersThatArriveJustAsAQuickLoadEndsDoNotLoadAgain() {
        List<Node> three = List.of(node(), node(), node());

        for (String key : keys(0, 50)) {
            assertThat(Call.results(stampede(three, 12, key))).containsOnly(origin.row(key));
            assertThat(origin.loads(key)).as("loads of %s", key).isOne();
        }
        awaitNothingLeft();
    }

    @Test
    void aWaiterOnAnotherNodeIsWokenWithoutAnyTimer() {
        Node timeless = nodeWhoseClockStands();
        StalledRead leader = stalledRead(node(), KEY);
        Call<String> waiter = Call.start(() -> timeless.readCached(KEY));
        timeless.awaitEvent(CacheEvent.LockContended.class);

        leader.stall().resume();

        assertThat(waiter.result()).isEqualTo(origin.row(KEY));
    }

    @Test
    void aStalledLoadsOldRowIsNeverCached() {
        Node stalled = node();
        Node writer = node();
        String oldRow = origin.row(KEY);
        StalledRead slow = stalledRead(stalled, KEY);

        String newRow = write(writer, KEY);

        assertThat(slow.finish()).isEqualTo(oldRow);
        stalled.awaitEvent(CacheEvent.FillRefused.class);
        assertThat(stalled.read(KEY)).isEqualTo(newRow);
        assertThat(writer.readCached(KEY)).isEqualTo(newRow);
        awaitNothingLeft();
    }

    @Test
    void aReadAfterAnInvalidationNeitherJoinsNorIsOverwrittenByTheStalledLoad() {
        Node stalled = node();
        Node writer = node();
        StalledRead slow = stalledRead(stalled, KEY);

        String newRow = write(writer, KEY);

        assertThat(Call.start(() -> stalled.read(KEY)).result()).isEqualTo(newRow);
        slow.finish();
        stalled.awaitEvent(CacheEvent.FillRefused.class);
        assertThat(stalled.readCached(KEY)).isEqualTo(newRow);
        assertThat(writer.readCached(KEY)).isEqualTo(newRow);
        awaitNothingLeft();
    }

    @Test
    void overlappingBatchesOnTwoNodesLoadEachKeyOnce() {
        Node a = node();
        Node b = node();
        Origin.Stall first = origin.stallNextLoadOf("0");
        Origin.Stall second = origin.stallNextLoadOf("149");

        Call<Map<String, String>> low = Call.start(() -> a.rows().getAll(keys(0, 100)));
        first.awaitReached();
        Call<Map<String, String>> high = Call.start(() -> b.rows().getAll(keys(50, 150)));
        second.awaitReached();
        first.resume();
        second.resume();

        assertThat(low.result()).isEqualTo(rows(keys(0, 100)));
        assertThat(high.result()).isEqualTo(rows(keys(50, 150)));
        assertThat(keys(0, 150)).map(origin::loads).containsOnly(1);
        awaitNothingLeft();
    }

    @Test
    void batchesThatAskForTheSameKeysInOppositeOrdersDoNotDeadlock() {
        Node a = node();
        Node b = node();

        for (int from = 0; from < 400; from += 20) {
            List<String> up = keys(from, from + 20);
            List<String> down = new ArrayList<>(up);
            Collections.reverse(down);

            List<Call<Map<String, String>>> calls = Call.together(
                    List.of(() -> a.rows().getAll(up), () -> b.rows().getAll(down)));

            assertThat(Call.results(calls)).containsOnly(rows(up));
            assertThat(up).map(origin::loads).containsOnly(1);
        }
        awaitNothingLeft();
    }

    @Test
    void aBlockedLoaderHoldsUpNoOtherKeyHoweverAlike() {
        Node a = node();
        Node b = node();
        List<String> keys = List.of("x", "x/0", "..", "", "\uD83D\uDE00", "{a}", "{}", "a{b", "k".repeat(10_000));

        List<StalledRead> allAtOnce =
                keys.stream().map(key -> stalledRead(a, key)).toList();
        Patience.soon().untilAsserted(() -> assertThat(locksHeld()).isEqualTo(keys.size()));
        assertThat(Call.start(() -> b.read("other")).result()).isEqualTo(origin.row("other"));

        List<String> rows = keys.stream().map(origin::row).toList();
        assertThat(allAtOnce).map(StalledRead::finish).isEqualTo(rows);
        assertThat(keys).map(b::readCached).isEqualTo(rows);
        awaitNothingLeft();
    }

    @ParameterizedTest(name = "under an origin limit of {0}")
    @ValueSource(ints = {OriginLimit.DEFAULT_CONCURRENT_LOADS, 1})
    void aLoaderMayReadAHundredOtherKeysNested(int loads) {
        OriginLimit limit = OriginLimit.builder().concurrentLoads(loads).build();
        Node node =
                node(adapters(LockProvider.DEFAULT_HOLD_TIME), builder -> builder, cache -> cache.originLimit(limit));

        Call<Optional<String>> outermost = Call.start(() -> readNested(node, 100));

        assertThat(outermost.result()).contains("+".repeat(100));
        assertThat(node().readCached("50")).isEqualTo("+".repeat(50));
        awaitNothingLeft();
    }

    @Test
    void aLoaderThatReadsItsOwnKeyFailsAndSaysSo() {
        Node node = node();
        Loader<String, String> circular = new Loader<>() {
            @Override
            public Optional<String> load(String key) {
                return node.rows().get(key, this);
            }
        };

        assertFailsForACycle(Call.start(() -> node.rows().get(KEY, circular)));

        assertThat(node.read(KEY)).isEqualTo(origin.row(KEY));
        awaitNothingLeft();
    }

    @ParameterizedTest(name = "on {0} node(s)")
    @ValueSource(ints = {1, 2})
    void twoLoadersThatReadEachOthersKeysFailAndSaySo(int nodeCount) {
        Node a = node();
        Node b = nodeCount == 1 ? a : node();
        CountDownLatch bothLoading = new CountDownLatch(2);

        Call<Optional<String>> ping = Call.start(() -> readPingPong(a, "ping", bothLoading));
        Call<Optional<String>> pong = Call.start(() -> readPingPong(b, "pong", bothLoading));

        assertFailsForACycle(ping);
        assertFailsForACycle(pong);
        awaitNothingLeft();
    }

    @Test
    void aLoadersFailureReachesItsWaitersWithoutRetriesAndIsNotKept() {
        Node node = node();
        IOException cause = new IOException("The origin is down");
        StalledRead leader = stalledRead(node, KEY);
        List<Call<String>> waiters = waiters(node, KEY);

        leader.stall().fail(cause);

        assertFailWith(cause, List.of(leader.call()));
        assertFailWith(cause, waiters);
        assertThat(origin.loads(KEY)).isOne();
        assertThat(node.read(KEY)).isEqualTo(origin.row(KEY));
        awaitNothingLeft();
    }

    @Test
    void aLoadersFailureCostsAnotherNodeOneAttemptForAllItsWaiters() {
        Node other = nodeWhoseClockStands();
        IOException cause = new IOException("The origin is down");
        StalledRead leader = stalledRead(node(), KEY);
        List<Call<String>> waiters = waiters(other, KEY);
        List<Optional<Object>> waitsForTheLeader = Call.blockers(waiters);
        Origin.Stall attempt = origin.stallNextLoadOf(KEY);

        leader.stall().fail(cause);
        attempt.awaitReached();
        Patience.soon().until(() -> Collections.disjoint(waitsForTheLeader, Call.blockers(waiters)));
        other.awaitWaitingForLoad(waiters);
        attempt.fail(cause);

        assertFailWith(cause, waiters);
        assertThat(origin.loads(KEY)).isEqualTo(2);
        awaitNothingLeft();
    }

    @Test
    void anInterruptedLeadersWaitersStillGetTheRowFromOneMoreLoad() {
        Node a = node();
        Node b = node();
        StalledRead leader = stalledRead(a, KEY);
        List<Call<String>> near = waiters(a, KEY);
        List<Call<String>> far = waiters(b, KEY);

        leader.call().interrupt();

        assertThat(leader.call().failure()).hasCauseInstanceOf(InterruptedException.class);
        assertThat(Call.results(near)).containsOnly(origin.row(KEY));
        assertThat(Call.results(far)).containsOnly(origin.row(KEY));
        assertThat(origin.loads(KEY)).isEqualTo(2);
        awaitNothingLeft();
    }

    @Test
    void interruptedWaitersLeaveTheHoldersLockAlone() {
        Node other = node();
        StalledRead leader = stalledRead(node(), KEY);
        List<Call<String>> interrupted = waiters(other, KEY);

        interrupted.forEach(Call::interrupt);

        assertAborted(Reason.INTERRUPTED, interrupted);
        List<Call<String>> later = waiters(other, KEY);
        leader.finish();
        assertThat(Call.results(later)).containsOnly(origin.row(KEY));
        assertThat(origin.loads(KEY)).isOne();
        awaitNothingLeft();
    }

    @Test
    void callersInterruptedWhileAskingLeaveNoLockBehind() {
        Node node = node();

        for (String key : keys(0, 100)) {
            Call<String> call = Call.start(() -> {
                Thread.currentThread().interrupt();
                return node.read(key);
            });
            if (call.failure() != null) {
                assertAborted(Reason.INTERRUPTED, List.of(call));
            }
        }

        assertThat(Call.start(() -> node.rows().getAll(keys(0, 100))).result()).isEqualTo(rows(keys(0, 100)));
        awaitNothingLeft();
    }

    @ParameterizedTest(name = "on {0} node(s)")
    @ValueSource(ints = {1, 2})
    void aLaterCallSucceedsThoughALoaderNeverReturns(int nodeCount) {
        Node hung = node(
                adapters(LockProvider.DEFAULT_HOLD_TIME),
                builder -> builder,
                cache -> cache.loadLimit(Duration.ofMillis(500)));
        Node later = nodeCount == 1 ? hung : node();
        StalledRead forever = stalledRead(hung, KEY);

        assertThat(Call.start(() -> later.read(KEY)).result()).isEqualTo(origin.row(KEY));

        assertThat(forever.call().isDone()).isFalse();
        assertThat(hung.readCached(KEY)).isEqualTo(origin.row(KEY));
        awaitNothingLeft();
    }

    @Test
    void aLoadThatTakesSeveralHoldTimesIsStillTheOnlyOneAndIsCached() {
        Node a = node(adapters(SHORT_HOLD_TIME));
        Node b = node(adapters(SHORT_HOLD_TIME));
        StalledRead slow = stalledRead(a, KEY);
        Call<String> waiter = Call.start(() -> b.read(KEY));

        Patience.soon().during(SHORT_HOLD_TIME.multipliedBy(3)).until(() -> origin.loads(KEY) == 1);

        assertThat(slow.finish()).isEqualTo(origin.row(KEY));
        assertThat(waiter.result()).isEqualTo(origin.row(KEY));
        assertThat(node().readCached(KEY)).isEqualTo(origin.row(KEY));
        assertThat(origin.loads(KEY)).isOne();
    }

    @Test
    void closingDuringLoadsIsPromptReleasesWaitersAndLocksAndLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Node closing = node();
        Node staying = node();
        StalledRead own = stalledRead(closing, "own");
        StalledRead foreign = stalledRead(staying, "foreign");
        List<Call<String>> behindOwn = waiters(closing, "own");
        List<Call<String>> behindForeign = waiters(closing, "foreign");

        assertThat(CompletableFuture.runAsync(closing::close)).succeedsWithin(PROMPTLY);

        assertAborted(Reason.CLOSED, behindOwn);
        assertAborted(Reason.CLOSED, behindForeign);
        assertThat(Call.start(() -> staying.read("own")).result()).isEqualTo(origin.row("own"));
        assertThat(own.finish()).isEqualTo(origin.row("own"));
        assertThat(foreign.finish()).isEqualTo(origin.row("foreign"));
        staying.close();
        Patience.soon()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !thread.getName()
                                .matches("ForkJoinPool.*|CompletableFutureDelayScheduler|process reaper.*"))
                        .isSubsetOf(before));
    }

    /** Waits until the backends hold nothing of this test's loads but their entries. */
    void awaitNothingLeft() {
        Patience.soon()
                .untilAsserted(() -> assertThat(locksHeld()).as("locks left").isZero());
    }

    /** A read whose loader has read its row and waits. */
    record StalledRead(Call<String> call, Origin.Stall stall) {

        String finish() {
            stall.resume();
            return call.result();
        }
    }

    final StalledRead stalledRead(Node node, String key) {
        Origin.Stall stall = origin.stallNextLoadOf(key);
        Call<String> call = Call.start(() -> node.read(key));
        stall.awaitReached();
        return new StalledRead(call, stall);
    }

    /** Starts some reads of a key whose load is stalled, and returns once they wait for it. */
    static List<Call<String>> waiters(Node node, String key) {
        List<Call<String>> calls = Call.start(10, () -> node.read(key));
        node.awaitWaitingForLoad(calls);
        return calls;
    }

    static List<Call<String>> stampede(List<Node> over, int threads, String key) {
        return Call.together(IntStream.range(0, threads)
                .<Callable<String>>mapToObj(i -> () -> over.get(i % over.size()).read(key))
                .toList());
    }

    final String write(Node writer, String key) {
        String row = origin.write(key);
        writer.rows().invalidate(key);
        return row;
    }

    final Node node() {
        return node(adapters(LockProvider.DEFAULT_HOLD_TIME));
    }

    final Node node(Adapters adapters) {
        return node(adapters, builder -> builder, cache -> cache);
    }

    private Node nodeWhoseClockStands() {
        FakeClock clock = new FakeClock();
        return node(adapters(LockProvider.DEFAULT_HOLD_TIME), builder -> builder.time(clock, clock), cache -> cache);
    }

    private Node node(
            Adapters adapters,
            UnaryOperator<CacheGuards.Builder> nodeSettings,
            UnaryOperator<CacheDefinition<String, String>> cacheSettings) {
        Node node = new Node(adapters, origin, nodeSettings, cacheSettings);
        nodes.add(node);
        return node;
    }

    private static Optional<String> readNested(Node node, int depth) {
        return node.rows()
                .get(
                        "" + depth,
                        key -> depth == 0
                                ? Optional.of("")
                                : readNested(node, depth - 1).map(inner -> inner + "+"));
    }

    private static Optional<String> readPingPong(Node node, String key, CountDownLatch bothLoading) {
        return node.rows().get(key, same -> {
            bothLoading.countDown();
            bothLoading.await();
            return readPingPong(node, key.equals("ping") ? "pong" : "ping", bothLoading);
        });
    }

    private static void assertFailsForACycle(Call<?> call) {
        assertThat(call.failure())
                .isInstanceOf(LoadFailedException.class)
                .rootCause()
                .isInstanceOfSatisfying(
                        WaitAbortedException.class, e -> assertThat(e.reason()).isEqualTo(Reason.CYCLE));
    }

    private static void assertFailWith(Exception cause, List<Call<String>> calls) {
        calls.forEach(call -> assertThat(call.failure())
                .isInstanceOf(LoadFailedException.class)
                .cause()
                .isSameAs(cause));
    }

    private static void assertAborted(Reason reason, List<Call<String>> calls) {
        calls.forEach(call -> assertThat(call.failure())
                .isInstanceOfSatisfying(
                        WaitAbortedException.class, e -> assertThat(e.reason()).isEqualTo(reason)));
    }

    private static List<String> keys(int from, int until) {
        return IntStream.range(from, until).mapToObj(Integer::toString).toList();
    }

    private Map<String, String> rows(List<String> keys) {
        return keys.stream().collect(toMap(key -> key, origin::row));
    }
}
