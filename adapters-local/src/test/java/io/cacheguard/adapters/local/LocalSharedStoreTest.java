package io.cacheguard.adapters.local;

import static io.cacheguard.domain.store.SharedStore.Filled.FULL;
import static io.cacheguard.domain.store.SharedStore.Filled.REFUSED;
import static io.cacheguard.domain.store.SharedStore.Filled.STORED;
import static io.cacheguard.domain.store.SharedStore.MEMORY;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Pause;
import io.cacheguard.domain.store.SharedStore.PutIfAbsent;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.testkit.FakeClock;
import io.cacheguard.testkit.contract.SharedStoreContract;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalSharedStoreTest extends SharedStoreContract {

    private static final int SMALL = 100_000;

    private final FakeClock clock = new FakeClock();

    /** Its readings overflow during the tests, as those of {@link System#nanoTime} may. */
    private final Ticker ticker = () -> clock.nanos() + (Long.MAX_VALUE - SHORT.toNanos());

    private final LocalStore store = new LocalStore(LocalStore.DEFAULT_MAX_BYTES, ticker);

    @Override
    protected CacheStore open(String namespace) {
        return store;
    }

    @Override
    protected Ticker ticker() {
        return ticker;
    }

    @Override
    protected void pass(Duration time) {
        clock.advance(time);
    }

    private SharedStore small() {
        return new LocalStore(SMALL, ticker).shared().orElseThrow();
    }

    @Test
    void aPauseAndAClearAreGivenUp() {
        checkThatAPauseAndAClearAreGivenUp();
    }

    @Test
    void aTicketLastsForTheMemoryAfterItsLastClaimOrRenewal() {
        Load lapsed = load(a, key);
        Load renewed = load(a, key("renewed"));
        Load claimedAgain = load(a, key("claimed"));
        evict(a, ME, key("written"));
        pass(MEMORY.dividedBy(2));
        a.renew(renewed.key(), renewed.ticket(), ZERO);
        claim(b, claimedAgain.key(), ZERO);

        pass(MEMORY.dividedBy(2));

        assertThat(lapsed.fill("v")).isEqualTo(REFUSED);
        assertThat(renewed.fill("v")).isEqualTo(STORED);
        assertThat(claimedAgain.fill("v")).isEqualTo(STORED);
        assertThat(claim(a, key("written"), ZERO).sinceWrite()).isNull();
    }

    @Test
    void ticketsAndClearsKeepTheirOrderWhileTheTickerStandsStill() {
        Ticket before = claim(a, key, LONG).ticket();
        clear(b, OTHER);
        Ticket after = claim(a, key("2"), LONG).ticket();

        assertThat(new Load(a, key, before, ticker.nanos()).fill("v")).isEqualTo(REFUSED);
        assertThat(new Load(a, key("2"), after, ticker.nanos()).fill("v")).isEqualTo(STORED);
    }

    @Test
    void itHoldsNoMoreBytesThanItsBoundAndReportsWhatItDrops() {
        SharedStore small = small();
        Heard heard = listenAt(small);
        List<SharedKey> keys =
                IntStream.range(0, 1000).mapToObj(i -> key("" + i)).toList();

        keys.forEach(each -> load(small, each).fill("v".repeat(1000)));

        List<SharedKey> dropped =
                keys.stream().filter(each -> read(small, each).isEmpty()).toList();
        assertThat(dropped).hasSizeBetween(900, 950).containsExactlyInAnyOrderElementsOf(heard.writes);
    }

    @Test
    void aValueThatIsLargerThanTheBoundFindsItFull() {
        SharedStore small = small();
        String large = "v".repeat(SMALL);
        write(small, ME, put(key, "old"));

        assertThat(load(small, key).fill(large)).isEqualTo(FULL);
        write(small, ME, put(key, large));

        assertThat(read(small, key)).isEmpty();
        assertThatThrownBy(() -> write(small, ME, new PutIfAbsent(key, bytes(large), NOTE, LONG)))
                .hasCauseInstanceOf(BackendException.class);
    }

    @Test
    void aWriteOrAPauseThatThereIsNoRoomToRememberStillCounts() {
        SharedStore small = small();
        OptionalLong before = instant();
        evict(small, OTHER, key);
        IntStream.range(0, 100).forEach(i -> claim(small, key("crowd" + i), ZERO));
        assertThat(claim(small, key, ZERO).sinceWrite()).isNull();
        assertThat(load(small, key).fill("v", before, LONG, ZERO)).isEqualTo(REFUSED);
        assertThat(load(small, key).fill("v")).isEqualTo(STORED);

        write(small, OTHER, new Pause(key, true));
        IntStream.range(0, 100).forEach(i -> claim(small, key("crowd" + i), ZERO));
        assertThat(load(small, key).fill("v")).isEqualTo(REFUSED);
    }

    @Test
    void aClearThatThereIsNoRoomToRememberStillCounts() {
        SharedStore small = small();
        Load load = load(small, key);

        clear(small, OTHER);
        IntStream.range(0, 1100).forEach(i -> clear(small, OTHER, key("other" + i), 0, false));

        assertThat(load.fill("v")).isEqualTo(REFUSED);
    }

    @Test
    void aFlushLosesValuesAndTickets() {
        write(a, ME, put(key, "v"));
        Load load = load(a, key("2"));

        store.flush();

        assertThat(read(a, key)).isEmpty();
        assertThat(load.fill("v")).isEqualTo(REFUSED);
    }
}
