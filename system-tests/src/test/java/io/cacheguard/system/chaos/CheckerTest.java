package io.cacheguard.system.chaos;

import static io.cacheguard.system.chaos.Operation.ABSENT;
import static io.cacheguard.system.chaos.Operation.Outcome.OK;
import static io.cacheguard.system.chaos.Operation.Outcome.REFUSED;
import static io.cacheguard.system.chaos.Operation.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.system.chaos.Operation.Kind;
import io.cacheguard.system.chaos.Operation.Outcome;
import io.cacheguard.system.chaos.Violation.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each history begins with a shop that is created as 1 from time 10 to 20. */
final class CheckerTest {

    private static final long SHOP = 7;
    private static final long DELETION = Operation.deletionOf(SHOP);
    private static final int LOAD_LIMIT = 6;
    private static final long OUTBOX_DELAY = TimeUnit.MICROSECONDS.convert(Checker.OUTBOX_DELAY);

    private final List<Operation> operations = new ArrayList<>();
    private final List<Commit> commits = new ArrayList<>();
    private final Map<Long, Long> rows = new HashMap<>();
    private final List<Loads> loads = new ArrayList<>();
    private final List<Episode> episodes = new ArrayList<>();

    @BeforeEach
    void createShop() {
        committed(1, 10, 20, OK);
    }

    @Test
    void aReadThatOverlapsAWriteMayGetEitherValue() {
        committed(2, 30, 40, OK);
        read(2, 25, 31);
        read(1, 39, 50);
        read(2, 41, 50);

        assertThat(broken()).isEmpty();
        assertThat(verdict().answers()).isEqualTo(3);
        assertThat(verdict().excused().getCount()).isZero();
    }

    @Test
    void aReadThatStartsAfterAnAcknowledgedUpdateMustNotGetTheEarlierValue() {
        committed(2, 30, 40, OK);
        read(1, 41, 50);

        assertThat(broken()).containsExactly(Rule.OLD_READ);
    }

    @Test
    void aDeletedShopMustNotBeRead() {
        committed(DELETION, 30, 40, OK);
        read(1, 41, 50);

        assertThat(broken()).containsExactly(Rule.OLD_READ);
    }

    @Test
    void eachKeyOfABatchIsChecked() {
        committed(2, 30, 40, OK);
        operations.add(new Operation(Kind.READ, 0, 41, 50, OK, new long[] {99, SHOP}, new long[] {ABSENT, 1}, ""));

        assertThat(broken()).containsExactly(Rule.OLD_READ);
    }

    @Test
    void writesThatOverlapCountInTheOrderOfTheirCommits() {
        committed(3, 35, 60, OK);
        committed(2, 30, 40, OK);
        read(2, 70, 80);
        assertThat(broken()).isEmpty();

        read(3, 41, 50);
        read(1, 41, 50);
        assertThat(broken()).containsExactly(Rule.OLD_READ, Rule.OLD_READ);
    }

    @Test
    void aShopMayBeAbsentUntilItsCreationIsAcknowledgedAndFromWhenItsDeletionIsSent() {
        committed(DELETION, 30, 40, UNKNOWN);
        read(ABSENT, 19, 25);
        read(ABSENT, 25, 31);
        assertThat(broken()).isEmpty();

        read(ABSENT, 21, 29);
        assertThat(broken()).containsExactly(Rule.FALSE_ABSENT);
    }

    @Test
    void aDeletionThatWasNotCommittedExplainsNoAbsence() {
        sent(DELETION, 30, 40, UNKNOWN);
        read(ABSENT, 50, 60);

        assertThat(broken()).containsExactly(Rule.FALSE_ABSENT);
    }

    @Test
    void anUnansweredWriteThatWasNotCommittedIsNeverDueAndMustNotBeRead() {
        sent(2, 30, 40, UNKNOWN);
        read(1, 2 * OUTBOX_DELAY, 3 * OUTBOX_DELAY);
        assertThat(broken()).isEmpty();

        read(2, 50, 60);
        assertThat(broken()).containsExactly(Rule.UNWRITTEN_VALUE);
    }

    @Test
    void missingAnUnansweredCommitIsExcusedOnlyWhileTheOutboxMayBeDeliveringIt() {
        committed(2, 30, 40, UNKNOWN);
        read(1, 140, 150);
        read(2, 140, 150);
        assertThat(broken()).isEmpty();
        assertThat(verdict().unansweredCommits()).isOne();
        assertThat(verdict().excused().getCount()).isOne();
        assertThat(verdict().excused().getMax()).isEqualTo(100);

        read(1, 41 + OUTBOX_DELAY, 50 + OUTBOX_DELAY);
        assertThat(broken()).containsExactly(Rule.OLD_READ);
    }

    @Test
    void anUnansweredCommitDoesNotExcuseMissingALaterAcknowledgedOne() {
        committed(2, 30, 40, UNKNOWN);
        committed(3, 50, 60, OK);
        read(1, 61, 70);

        assertThat(broken()).containsExactly(Rule.OLD_READ);
    }

    @Test
    void aWriteMayBeCommittedLongAfterItsClientGaveUp() {
        long late = 2 * OUTBOX_DELAY;
        sent(2, 30, 40, UNKNOWN);
        committed(3, late - 40, late - 30, OK);
        read(3, late - 20, late - 10);
        commit(2, late);
        read(2, late + 10, late + 20);

        assertThat(broken()).isEmpty();
    }

    @Test
    void aValueMustNotComeFromTheFutureOrFromAnotherShop() {
        committed(2, 30, 40, OK);
        read(2, 21, 29);
        operations.add(new Operation(Kind.READ, 0, 41, 50, OK, new long[] {99}, new long[] {2}, ""));

        assertThat(broken()).containsExactly(Rule.UNWRITTEN_VALUE, Rule.UNWRITTEN_VALUE);
    }

    @Test
    void aRefusedWriteMustNotBeCommitted() {
        committed(2, 30, 40, REFUSED);

        assertThat(broken()).contains(Rule.UNWRITTEN_VALUE);
    }

    @Test
    void anAcknowledgedWriteIsLostIfItWasNotCommitted() {
        sent(2, 30, 40, OK);

        assertThat(broken()).containsExactly(Rule.LOST_WRITE);
    }

    @Test
    void anAcknowledgedWriteIsLostIfOneThatHadEndedOverwritesIt() {
        committed(3, 50, 60, OK);
        committed(2, 30, 40, OK);

        assertThat(broken()).containsExactly(Rule.LOST_WRITE);
    }

    @Test
    void theLastWriteIsLostIfTheTableDoesNotHoldIt() {
        rows.clear();

        assertThat(broken()).containsExactly(Rule.LOST_WRITE);
    }

    @Test
    void aNodeMayRunAsManyLoadsAsItsLimitAndNoMore() {
        loads.add(new Loads(30, 0, LOAD_LIMIT));
        loads.add(new Loads(30, 1, LOAD_LIMIT));
        assertThat(broken()).isEmpty();

        loads.add(new Loads(40, 1, LOAD_LIMIT + 1));
        assertThat(broken()).containsExactly(Rule.TOO_MANY_LOADS);
    }

    @Test
    void everyFaultMustEndInRecovery() {
        episodes.add(new Episode(Fault.FLUSHALL, "Redis", 30, 40, 50, Optional.empty()));
        assertThat(broken()).isEmpty();

        episodes.add(new Episode(Fault.FLUSHALL, "Redis", 60, 70, 80, Optional.of("no hit on node-1")));
        assertThat(broken()).containsExactly(Rule.NO_RECOVERY);
    }

    private void committed(long write, long start, long end, Outcome outcome) {
        sent(write, start, end, outcome);
        commit(write, start);
    }

    private void sent(long write, long start, long end, Outcome outcome) {
        Kind kind = write == DELETION ? Kind.DELETE : Kind.UPDATE;
        operations.add(new Operation(kind, 0, start, end, outcome, new long[] {SHOP}, new long[] {write}, ""));
    }

    private void commit(long write, long at) {
        commits.add(new Commit(SHOP, write, at));
        rows.compute(SHOP, (key, before) -> write == DELETION ? null : write);
    }

    private void read(long value, long start, long end) {
        operations.add(new Operation(Kind.READ, 1, start, end, OK, new long[] {SHOP}, new long[] {value}, ""));
    }

    private Verdict verdict() {
        return Checker.check(new History(operations, commits, rows, loads, episodes), LOAD_LIMIT);
    }

    private List<Rule> broken() {
        return verdict().violations().stream().map(Violation::rule).toList();
    }
}
