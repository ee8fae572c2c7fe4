package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.PendingWrite;
import io.cacheguard.domain.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CallersLoadersTest {

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();
    private final Guard<Integer, String> rows = a.rows();

    @Test
    void anAsynchronousLoadIsSharedAndFenced() {
        CompletableFuture<Optional<String>> origin = new CompletableFuture<>();
        CompletableFuture<Answer<String>> leader = rows.answerAsync(1, (AsyncLoader<Integer, String>) key -> origin);
        cluster.settle();
        CompletableFuture<Answer<String>> follower = rows.answerAsync(1);
        assertThat(rows.peek(1)).isEmpty();
        rows.invalidate(1);

        origin.complete(Optional.of("older"));
        cluster.settle();

        assertThat(leader).isCompletedWithValue(new Answer<>(Optional.of("older"), Source.ORIGIN));
        assertThat(follower).isCompletedWithValue(new Answer<>(Optional.of("older"), Source.SHARED_LOAD));
        assertThat(rows.get(1)).contains("old");
    }

    @Test
    void aResultThatItsLoaderWithholdsReachesOnlyItsCaller() {
        Loader<Integer, String> personal = new Loader<>() {
            @Override
            public Optional<String> load(Integer key) {
                return Optional.of("personal");
            }

            @Override
            public boolean keeps(Integer key, Optional<String> value) {
                return false;
            }
        };

        assertThat(rows.get(1, personal)).contains("personal");
        assertThat(rows.peek(1)).isEmpty();
    }

    @Test
    void aLoaderMayReadItsOwnKeyThroughAnotherLoader() {
        assertThat(rows.get(1, rows::get)).contains("old");
        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
    }

    @Test
    void aPeekFindsValuesAndAbsencesAndLoadsNothing() {
        cluster.node().rows().getAll(List.of(1, 9));

        assertThat(rows.peek(1)).contains(new Answer<>(Optional.of("old"), Source.STORE));
        assertThat(rows.peek(9)).contains(new Answer<>(Optional.empty(), Source.STORE));
        assertThat(rows.peek(2)).isEmpty();
        assertThat(cluster.loads).hasValue(2);
    }

    @Test
    void callersShareAValueOnlyIfNothingInItCanChange() {
        record Basket(List<Object> items) {}

        assertThat(List.of("text", new Basket(List.of(1, Optional.of(Map.of("k", Source.NEAR))))))
                .allMatch(Immutability::ofValue);
        assertThat(List.of(
                        new int[0],
                        new Basket(new ArrayList<>()),
                        new Basket(List.of(Map.of("k", new StringBuilder()))),
                        Optional.of(new AtomicInteger())))
                .noneMatch(Immutability::ofValue);
    }

    @Test
    void callersThatMissTogetherAndFillForThemselvesLeaveTheKeyCached() {
        PendingWrite<Integer, String> tooOld = rows.beginWrite();
        cluster.settle();
        rows.invalidate(1);
        cluster.settle();
        List<PendingWrite<Integer, String>> together = List.of(rows.beginWrite(), rows.beginWrite());
        cluster.settle();

        tooOld.fill(1, Optional.of("old"));
        assertThat(rows.peek(1)).isEmpty();
        together.forEach(miss -> miss.fill(1, Optional.of("new")));

        assertThat(rows.peek(1).flatMap(Answer::value)).contains("new");
    }

    @Test
    void aFillThatIsReallyAWriteBeatsARunningLoadAndAnotherValue() {
        Guard<Integer, String> elsewhere = cluster.node().rows();
        PendingWrite<Integer, String> miss = rows.beginWrite();
        elsewhere.get(1, key -> {
            miss.fill(1, Optional.of("new"));
            return Optional.of("old");
        });
        assertThat(elsewhere.get(1)).contains("new");

        miss.fill(1, Optional.of("newer"));
        assertThat(elsewhere.peek(1)).isEmpty();
    }

    @Test
    void aFillWithinTheReplicaLagOfAWriteIsNotCached() {
        Guard<Integer, String> lagging = cluster.node().rows(cache -> cache.replicaLag(Duration.ofSeconds(2)));
        for (Duration sinceTheWrite : List.of(Duration.ofSeconds(3), Duration.ofSeconds(1))) {
            lagging.invalidate(1);
            cluster.clock.advance(sinceTheWrite);

            lagging.beginWrite().fill(1, Optional.of("from the replica"));

            assertThat(lagging.peek(1).isPresent()).isEqualTo(sinceTheWrite.toSeconds() > 2);
        }
    }
}
