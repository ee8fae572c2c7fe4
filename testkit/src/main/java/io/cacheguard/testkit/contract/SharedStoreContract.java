package io.cacheguard.testkit.contract;

import static io.cacheguard.domain.store.SharedStore.Filled.REFUSED;
import static io.cacheguard.domain.store.SharedStore.Filled.STORED;
import static io.cacheguard.domain.store.SharedStore.LONGEST_PAUSE;
import static io.cacheguard.domain.store.SharedStore.MEMORY;
import static io.cacheguard.testkit.contract.Contracts.AWKWARD_TEXTS;
import static io.cacheguard.testkit.contract.Contracts.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ZERO;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Claim;
import io.cacheguard.domain.store.SharedStore.Claimed;
import io.cacheguard.domain.store.SharedStore.Evict;
import io.cacheguard.domain.store.SharedStore.Found;
import io.cacheguard.domain.store.SharedStore.Pause;
import io.cacheguard.domain.store.SharedStore.Put;
import io.cacheguard.domain.store.SharedStore.PutIfAbsent;
import io.cacheguard.domain.store.SharedStore.Spare;
import io.cacheguard.domain.store.SharedStore.Write;
import io.cacheguard.domain.store.SharedStore.Written;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every {@link SharedStore} must do. Its two nodes have different namespaces. */
public abstract class SharedStoreContract extends SharedStoreFixture {

    private static final String EVERY_BYTE =
            IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());

    @Test
    void aProbeSucceedsAndChangesNoValue() {
        write(a, ME, put(key, "v"));
        Load load = load(a, key("2"));

        done(b.probe());

        assertThat(read(a, key)).contains("v");
        assertThat(load.fill("w")).isEqualTo(STORED);
    }

    @Test
    void whatOneNodeFillsAnotherReadsWithItsNote() {
        assertThat(read(b, key)).isEmpty();

        assertThat(load(a, key).fill(EVERY_BYTE)).isEqualTo(STORED);

        Found found = done(b.read(key, ZERO, ZERO)).orElseThrow();
        assertThat(found.value().bytes()).isEqualTo(bytes(EVERY_BYTE));
        assertThat(found.value().note()).isEqualTo(NOTE);
        assertThat(found.value().doubtful()).isFalse();
        assertThat(found.copyFor()).isZero();
    }

    @Test
    void emptyBytesAndAnEmptyNoteAreAValue() {
        write(a, ME, new Put(key, new byte[0], new byte[0], LONG, NONE, NONE));

        assertThat(value(b, key).orElseThrow().bytes()).isEmpty();
        assertThat(value(b, key).orElseThrow().note()).isEmpty();
        assertThat(claim(b, key, LONG).ticket()).isNull();
    }

    @Test
    void keysOfAnyBytesAreKeptApartAndCleared() {
        List<SharedKey> keys = Stream.concat(
                        AWKWARD_TEXTS.stream()
                                .map(text -> SharedKey.of(text.getBytes(UTF_8)).text()),
                        Stream.of(EVERY_BYTE, "\377", "\376", "{\377}", "{}{a}", "{{a}}"))
                .distinct()
                .map(this::key)
                .toList();
        long claimedAt = ticker().nanos();
        for (SharedKey each : keys) {
            Ticket ticket = requireNonNull(claim(a, each, LONG).ticket());
            assertThat(new Load(a, each, ticket, claimedAt).fill(each.text())).isEqualTo(STORED);
        }
        assertThat(keys).allSatisfy(each -> assertThat(read(b, each)).contains(each.text()));

        clear(b, OTHER, key("\377*"), 1000, false);
        assertThat(keys).filteredOn(each -> read(a, each).isEmpty()).containsExactly(key("\377"));
        clear(b, OTHER, key("*"), 1000, false);
        assertThat(keys).allMatch(each -> read(a, each).isEmpty());
    }

    @Test
    void aValueLastsForItsTtlOrForEverAndAReadCanSetAnother() {
        load(a, key("filled")).fill("v", NONE, SHORT, ZERO);
        load(a, key("filled for ever")).fill("v", NONE, ZERO, ZERO);
        write(a, ME, new Put(key("put"), bytes("v"), NOTE, SHORT, NONE, NONE));
        write(a, ME, new Put(key("put for ever"), bytes("v"), NOTE, ZERO, NONE, NONE));
        write(a, ME, new PutIfAbsent(key("absent"), bytes("v"), NOTE, SHORT));
        write(a, ME, put(key("idle"), "v"));
        assertThat(done(b.read(key("idle"), SHORT, ZERO))).isPresent();

        pass(SHORT.plus(MOMENT));

        assertThat(Stream.of("filled", "filled for ever", "put", "put for ever", "absent", "idle"))
                .filteredOn(name -> read(b, key(name)).isPresent())
                .containsExactly("filled for ever", "put for ever");
    }

    @Test
    void aClaimOfAKeyWithAValueGetsATicketOnlyIfItIsReplacing() {
        load(a, key).fill("v");

        Claimed plain = claim(b, key, LONG);
        Claimed replacing = done(b.claim(new Claim(key, true, LONG, ZERO)));

        assertThat(requireNonNull(plain.value()).bytes()).isEqualTo(bytes("v"));
        assertThat(plain.ticket()).isNull();
        assertThat(plain.leads()).isFalse();
        assertThat(requireNonNull(replacing.value()).note()).isEqualTo(NOTE);
        assertThat(replacing.ticket()).isNotNull();
        assertThat(replacing.leads()).isTrue();
    }

    @Test
    void claimantsShareATicketUntilItIsSpent() {
        Load first = load(a, key);
        Load second = load(b, key);
        assertThat(second.ticket()).isEqualTo(first.ticket());

        assertThat(second.fill("second")).isEqualTo(STORED);

        assertThat(first.fill("first")).isEqualTo(REFUSED);
        assertThat(read(a, key)).contains("second");
        assertThat(load(a, key).ticket()).isNotEqualTo(first.ticket());
    }

    @Test
    void ofManyClaimsAtOnceOneLeads() {
        List<CompletableFuture<Claimed>> claims = IntStream.range(0, 40)
                .parallel()
                .mapToObj(i -> (i % 2 == 0 ? a : b)
                        .claim(new Claim(key, false, LONG, ZERO))
                        .toCompletableFuture())
                .toList();

        assertThat(claims.stream().map(Contracts::done))
                .filteredOn(Claimed::leads)
                .hasSize(1);
        assertThat(claims.stream().map(claim -> done(claim).ticket()).distinct())
                .hasSize(1);
    }

    @Test
    void theFirstClaimWithALeadLeadsAndOthersLearnForHowLong() {
        Claimed modest = claim(b, key, ZERO);
        long before = ticker().nanos();
        Claimed leader = claim(a, key, LONG);
        pass(MOMENT);
        Claimed follower = claim(b, key, LONG);

        assertThat(Stream.of(modest, leader, follower).map(Claimed::leads)).containsExactly(false, true, false);
        assertThat(modest.ledFor()).isNull();
        assertThat(leader.ledFor()).isNull();
        assertThat(follower.ledFor()).isBetween(MOMENT, since(before));
    }

    @Test
    void aLeadRunsOutUnlessItIsRenewed() {
        Ticket lapsed = requireNonNull(claim(a, key, SHORT).ticket());
        Ticket renewed = requireNonNull(claim(a, key("2"), SHORT).ticket());
        done(a.renew(key, lapsed, ZERO));
        done(a.renew(key, renewed, LONG));
        done(a.renew(key("2"), renewed, LONG));

        pass(SHORT.plus(MOMENT));

        Claimed successor = claim(b, key, LONG);
        assertThat(successor.leads()).isTrue();
        assertThat(successor.ticket()).isEqualTo(lapsed);
        assertThat(claim(b, key("2"), LONG).leads()).isFalse();
    }

    @Test
    void aReleaseEndsTheLeadAndLeavesTheTicketToTheOthers() {
        Load leader = load(a, key);
        Load follower = load(b, key);
        done(a.release(key, new Ticket("unknown")));
        assertThat(claim(b, key, LONG).leads()).isFalse();

        done(a.release(key, leader.ticket()));

        assertThat(claim(b, key, LONG).leads()).isTrue();
        assertThat(follower.fill("v")).isEqualTo(STORED);
    }

    @Test
    void theEndOfATicketIsSignalledOnlyIfItWasClaimedMoreThanOnce() {
        Heard heard = listenAt(b);
        load(a, key("spent")).fill("claimed once");
        List<Load> loads = Stream.of("spent", "revoked \377", "released")
                .map(name -> {
                    load(b, key(name));
                    return load(a, key(name));
                })
                .toList();

        loads.get(0).fill("v");
        evict(a, ME, key("revoked \377"));
        done(a.release(key("released"), loads.get(2).ticket()));

        await().pollDelay(ZERO)
                .pollInterval(MOMENT)
                .untilAsserted(() -> assertThat(heard.signals)
                        .filteredOn(signal -> signal.key().text().startsWith(prefix))
                        .containsOnly(
                                new Signal(key("spent"), loads.get(0).ticket(), false),
                                new Signal(key("revoked \377"), loads.get(1).ticket(), false),
                                new Signal(key("released"), loads.get(2).ticket(), true)));
    }

    @Test
    void everyWriteRevokesTheTicketForGood() {
        List<Function<SharedKey, Write>> kinds = List.of(
                each -> new Evict(each, Spare.NOTHING),
                each -> new Evict(each, Spare.OWN),
                each -> put(each, "put"),
                each -> new PutIfAbsent(each, bytes("put"), NOTE, LONG),
                each -> new Pause(each, false));
        for (int i = 0; i < kinds.size(); i++) {
            SharedKey each = key("" + i);
            Load old = load(a, each);

            write(b, OTHER, kinds.get(i).apply(each));

            done(a.renew(each, old.ticket(), LONG));
            assertThat(old.fill("old")).isEqualTo(REFUSED);
            Load fresh = load(b, each);
            assertThat(old.fill("old")).isEqualTo(REFUSED);
            assertThat(fresh.fill("new")).isEqualTo(STORED);
        }
    }

    @Test
    void aTicketEndsWhenTheValueThatItWasToReplaceIsGone() {
        write(a, ME, put(key, "v"));
        write(a, ME, put(key("2"), "v"));
        Load filling = load(a, key);
        Load claimedAgain = load(a, key("2"));
        done(a.read(key, SHORT, ZERO));
        done(a.read(key("2"), SHORT, ZERO));

        pass(SHORT.plus(MOMENT));

        assertThat(filling.fill("w")).isEqualTo(REFUSED);
        assertThat(load(b, key("2")).ticket()).isNotEqualTo(claimedAgain.ticket());
    }

    @Test
    void aFillWithOlderDataIsRefusedAfterAWriteOrAClearAndSpendsItsTicket() {
        OptionalLong beforeWrite = instant();
        evict(b, OTHER, key);
        Load refused = load(a, key);
        assertThat(refused.fill("v", beforeWrite, LONG, ZERO)).isEqualTo(REFUSED);
        assertThat(refused.fill("v")).isEqualTo(REFUSED);

        OptionalLong beforeClear = instant();
        clear(b, OTHER);
        assertThat(load(a, key("2")).fill("v", beforeClear, LONG, ZERO)).isEqualTo(REFUSED);

        OptionalLong afterBoth = instant();
        assertThat(load(a, key).fill("v", afterBoth, LONG, ZERO)).isEqualTo(STORED);
    }

    @Test
    void dataThatIsOlderThanTheMemoryFillsNothingAndMakesAPutDoubtful() {
        OptionalLong ancient =
                OptionalLong.of(ticker().nanos() - MEMORY.plus(MOMENT).toNanos());

        assertThat(load(a, key).fill("v", ancient, LONG, ZERO)).isEqualTo(REFUSED);

        write(a, ME, put(key, "v", instant(), ancient));
        assertThat(read(b, key)).contains("v?");
    }

    @Test
    void aClaimTellsHowLongAgoTheKeyWasWritten() {
        load(a, key).fill("v");
        write(a, ME, new Pause(key, true));
        assertThat(claim(b, key, ZERO).sinceWrite()).isNull();
        long before = ticker().nanos();

        evict(a, ME, key);
        pass(MOMENT);

        assertThat(claim(b, key, ZERO).sinceWrite()).isBetween(MOMENT, since(before));
    }

    @Test
    void anExpiredFillIsKeptForClaimsThatAskUntilItIsWrittenOrTooOld() {
        load(a, key("too old")).fill("v", NONE, MOMENT, MOMENT);
        load(a, key("not expired")).fill("v", NONE, LONG, LONG);
        Stream.of("evicted", "put", "cleared", "filled again")
                .forEach(name -> load(a, key(name)).fill("v", NONE, MOMENT, LONG));
        long before = ticker().nanos();
        load(a, key).fill("v", NONE, MOMENT, LONG);
        pass(SHORT);
        evict(b, OTHER, key("evicted"));
        write(b, OTHER, new Put(key("put"), bytes("w"), NOTE, MOMENT, NONE, NONE));
        clear(b, OTHER, key("clear*"), 0, false);
        load(a, key("filled again")).fill("w", NONE, MOMENT, ZERO);
        pass(MOMENT.multipliedBy(2));

        Claimed kept = done(b.claim(new Claim(key, false, ZERO, LONG)));

        assertThat(kept.value()).isNull();
        assertThat(kept.ticket()).isNotNull();
        SharedValue expired = requireNonNull(kept.expired());
        assertThat(List.of(expired.bytes(), requireNonNull(expired.note()))).containsExactly(bytes("v"), NOTE);
        assertThat(kept.expiredFor()).isBetween(SHORT, since(before));
        assertThat(read(b, key)).isEmpty();
        assertThat(claim(b, key, ZERO).expired()).isNull();
        assertThat(done(b.claim(new Claim(key("too old"), false, ZERO, MOMENT))).expired())
                .isNull();
        assertThat(Stream.of("not expired", "evicted", "put", "cleared", "filled again"))
                .allMatch(name ->
                        done(b.claim(new Claim(key(name), true, ZERO, LONG))).expired() == null);
    }

    @Test
    void aPauseKeepsFillsOutUntilEachWriterHasEndedItsOwn() {
        write(a, ME, put(key, "v"));
        OptionalLong before = instant();

        assertThat(write(a, ME, new Pause(key, true)).existed()).isTrue();
        write(b, OTHER, new Pause(key, true));

        assertThat(read(b, key)).contains("v");
        assertThat(load(b, key).fill("w")).isEqualTo(REFUSED);
        write(a, ME, new Pause(key, false));
        assertThat(load(b, key).fill("w")).isEqualTo(REFUSED);
        Load duringPause = load(b, key);
        write(b, OTHER, new Pause(key, false));
        assertThat(duringPause.fill("w")).isEqualTo(REFUSED);
        assertThat(load(b, key).fill("w", before, LONG, ZERO)).isEqualTo(STORED);
    }

    @Test
    void anEvictionCanSpareAllThatWasNotLoaded() {
        write(b, OTHER, put(key("put"), "v"));
        load(b, key("filled")).fill("v");

        write(a, ME, new Evict(key("put"), Spare.UNLOADED));
        write(a, ME, new Evict(key("filled"), Spare.UNLOADED));

        assertThat(read(b, key("put"))).contains("v");
        assertThat(read(b, key("filled"))).isEmpty();
    }

    @Test
    void aStagedPutIsProvisionalUntilItIsConfirmedAndOnlyItsWriterWithdrawsIt() {
        SharedKey key = key("staged");
        write(a, ME, new SharedStore.Stage(key, bytes("v"), NOTE, LONG));
        write(b, OTHER, new SharedStore.Withdraw(key));
        assertThat(value(b, key).orElseThrow().provisional()).isTrue();

        write(a, ME, new SharedStore.Confirm(put(key, "v")));
        assertThat(value(b, key).orElseThrow().provisional()).isFalse();

        write(a, ME, new SharedStore.Withdraw(key));
        write(a, ME, new SharedStore.Confirm(put(key, "v")));
        assertThat(read(b, key)).isEmpty();
    }

    @Test
    void aPutThatCameAfterAStagedOneOutlastsItsConfirmationAsDoubtful() {
        SharedKey key = key("overtaken");
        write(a, ME, new SharedStore.Stage(key, bytes("earlier"), NOTE, LONG));
        write(b, OTHER, put(key, "later"));

        write(a, ME, new SharedStore.Confirm(put(key, "earlier")));

        assertThat(read(b, key)).contains("later?");
    }

    @Test
    void aStagedFillKeepsItsTicketForAsLongAsTheKeyHoldsItsBytes() {
        SharedStore.Fill kept = staged(key("kept"));
        SharedStore.Fill withdrawn = staged(key("withdrawn"));
        assertThat(value(b, kept.key()).orElseThrow().provisional()).isTrue();
        write(a, ME, new SharedStore.Withdraw(withdrawn.key()));

        assertThat(done(a.fill(kept))).isEqualTo(STORED);
        assertThat(done(a.fill(withdrawn))).isEqualTo(REFUSED);
        assertThat(value(b, kept.key()).orElseThrow().provisional()).isFalse();
    }

    private SharedStore.Fill staged(SharedKey key) {
        long claimedAt = ticker().nanos();
        SharedStore.Fill fill =
                new SharedStore.Fill(key, load(a, key).ticket(), claimedAt, NONE, bytes("v"), NOTE, LONG, ZERO);
        done(a.stage(fill, ME));
        return fill;
    }

    @Test
    void anEvictionCanSpareWhatItsWriterHasPut() {
        write(a, ME, put(key("mine"), "v"));
        write(a, ME, put(key("mine, not spared"), "v"));
        write(b, OTHER, put(key("theirs"), "v"));
        load(a, key("filled")).fill("v");

        List<Written> results = done(a.write(
                List.of(
                        new Evict(key("mine"), Spare.OWN),
                        new Evict(key("absent"), Spare.OWN),
                        new Evict(key("mine, not spared"), Spare.NOTHING),
                        new Evict(key("theirs"), Spare.OWN),
                        new Evict(key("filled"), Spare.OWN)),
                ME));

        assertThat(results).extracting(Written::existed).containsExactly(true, false, true, true, true);
        assertThat(results).allMatch(written -> written.present() == null);
        assertThat(Stream.of("mine", "mine, not spared", "theirs", "filled"))
                .filteredOn(name -> read(b, key(name)).isPresent())
                .containsExactly("mine");
    }

    @Test
    void aPutThatAnotherWritersEvictionOrClearOverlapsRemovesTheValue() {
        OptionalLong begun = instant();
        evict(b, OTHER, key);
        evict(a, ME, key);
        clear(b, OTHER, key("cleared*"), 0, false);
        load(b, key).fill("loaded");
        load(b, key("cleared")).fill("loaded");

        write(a, ME, put(key, "v", begun, begun));
        write(a, ME, put(key("cleared"), "v", begun, begun));

        assertThat(read(b, key)).isEmpty();
        assertThat(read(b, key("cleared"))).isEmpty();
        OptionalLong later = instant();
        write(a, ME, put(key, "v", later, later));
        assertThat(read(b, key)).contains("v");
    }

    @Test
    void aWritersOwnChangesDoNotOverlapItsPut() {
        OptionalLong begun = instant();
        write(a, ME, put(key, "first", begun, begun));
        evict(a, ME, key);
        clear(a, ME);

        write(a, ME, put(key, "second", begun, begun));

        assertThat(read(b, key)).contains("second");
    }

    @Test
    void theLaterOfTwoOverlappingPutsIsDoubtfulUnlessItRepeatsASureValue() {
        OptionalLong begun = instant();
        write(b, OTHER, put(key, "first", begun, begun));
        write(a, ME, put(key, "first", begun, begun));
        assertThat(read(b, key)).contains("first");

        write(a, ME, put(key, "second", begun, begun));
        assertThat(read(b, key)).contains("second?");
        assertThat(requireNonNull(claim(b, key, ZERO).value()).doubtful()).isTrue();

        write(b, OTHER, put(key, "second", begun, begun));
        assertThat(read(b, key)).contains("second?");
        load(a, key).fill("loaded");
        assertThat(read(b, key)).contains("loaded");
    }

    @Test
    void aPutIsDoubtfulIfItsDataIsOlderThanAnEvictionOrAClearOrOfUnknownAge() {
        OptionalLong dataFrom = instant();
        evict(b, OTHER, key("evicted"));
        clear(b, OTHER, key("cleared*"), 0, false);
        OptionalLong begun = instant();

        write(a, ME, put(key("evicted"), "v", begun, dataFrom));
        write(a, ME, put(key("cleared"), "v", begun, dataFrom));
        write(a, ME, put(key("unknown"), "v", begun, NONE));

        assertThat(Stream.of("evicted", "cleared", "unknown"))
                .allSatisfy(name -> assertThat(read(b, key(name))).contains("v?"));
    }

    @Test
    void aPutThatTookNoTimeIsAlwaysStoredAndSure() {
        OptionalLong dataFrom = instant();
        evict(b, OTHER, key);
        write(b, OTHER, new Pause(key, true));
        done(b.fence(key("*"), OTHER, true));

        assertThat(write(a, ME, put(key, "v", NONE, dataFrom)).existed()).isFalse();

        assertThat(read(b, key)).contains("v");
    }

    @Test
    void aPutIfAbsentChangesNothingIfThereIsAValue() {
        Written first = write(a, ME, new PutIfAbsent(key, bytes("first"), NOTE, LONG));
        Load load = load(a, key);

        Written second = write(b, OTHER, new PutIfAbsent(key, bytes("second"), NOTE, LONG));

        assertThat(first.existed()).isFalse();
        assertThat(first.present()).isNull();
        assertThat(second.existed()).isTrue();
        assertThat(second.present()).isEqualTo(bytes("first"));
        assertThat(read(b, key)).contains("first");
        assertThat(load.fill("loaded")).isEqualTo(STORED);
    }

    @Test
    void theWritesOfOneKeyKeepTheirOrderInALargeBatch() {
        List<Write> writes = new ArrayList<>();
        for (int i = 0; i < 1100; i++) {
            writes.add(put(key, "" + i));
            writes.add(new Evict(key("absent"), Spare.NOTHING));
        }

        List<Written> results = done(a.write(writes, ME));

        assertThat(read(b, key)).contains("1099");
        assertThat(results.stream().map(Written::existed))
                .containsExactlyElementsOf(IntStream.range(0, writes.size())
                        .mapToObj(i -> i > 0 && i % 2 == 0)
                        .toList());
        assertThat(done(a.write(List.of(), ME))).isEmpty();
    }

    @Test
    void aRunningClearKeepsFillsAndPutsOutOfItsPrefixButRemovesNothing() {
        write(a, ME, put(key("in:kept"), "v"));

        done(b.fence(key("in:[xy]*"), OTHER, true));

        OptionalLong begun = instant();
        write(a, ME, put(key("in:put"), "v", begun, begun));
        assertThat(read(a, key("in:put"))).isEmpty();
        assertThat(load(a, key("in:filled")).fill("v")).isEqualTo(REFUSED);
        assertThat(load(a, key("out")).fill("v")).isEqualTo(STORED);
        assertThat(read(a, key("in:kept"))).contains("v");
    }

    @Test
    void aLoadThatAClearOverlapsIsRefusedAndALaterOneIsNot() {
        Load before = load(a, key);
        Load claimedAgain = load(a, key("2"));
        done(b.fence(key("*"), OTHER, true));
        done(b.sweep(key("*"), 0, OTHER, Spare.NOTHING));
        Load during = load(a, key("3"));
        done(b.fence(key("*"), OTHER, false));

        done(a.renew(key, before.ticket(), LONG));
        assertThat(before.fill("old")).isEqualTo(REFUSED);
        assertThat(during.fill("old")).isEqualTo(REFUSED);
        Load after = load(b, key("2"));
        assertThat(after.ticket()).isNotEqualTo(claimedAgain.ticket());
        assertThat(after.fill("new")).isEqualTo(STORED);
    }

    @Test
    void aSweepRemovesWhatMatchesAtOnceOrInSteps() {
        List<SharedKey> keys =
                IntStream.range(0, 60).mapToObj(i -> key("in:" + i)).toList();
        write(a, ME, put(key("out"), "v"));
        for (int batch : new int[] {0, 25}) {
            done(a.write(keys.stream().<Write>map(each -> put(each, "v")).toList(), ME));

            assertThat(clear(b, OTHER, key("in:*"), batch, false).existed()).isTrue();

            assertThat(keys).allMatch(each -> read(a, each).isEmpty());
        }
        assertThat(clear(b, OTHER, key("in:*"), 0, false).existed()).isFalse();
        assertThat(read(a, key("out"))).contains("v");
    }

    @Test
    void aSweepCanSpareWhatItsWriterHasPut() {
        write(a, ME, put(key("mine"), "v"));
        write(b, OTHER, put(key("theirs"), "v"));

        clear(a, ME, key("*"), 0, true);
        assertThat(read(b, key("mine"))).contains("v");
        assertThat(read(b, key("theirs"))).isEmpty();

        clear(a, ME);
        assertThat(read(b, key("mine"))).isEmpty();
    }

    @Test
    void patternsAreThoseOfRedis() {
        List<String> names = List.of("", "a", "b", "c", "ab", "abab", "abac", "*", "]", "\\");
        Map<String, List<String>> matches = Map.ofEntries(
                Map.entry("a", List.of("a")),
                Map.entry("??", List.of("ab")),
                Map.entry("a**", List.of("a", "ab", "abab", "abac")),
                Map.entry("*ab", List.of("ab", "abab")),
                Map.entry("a*a?", List.of("abab", "abac")),
                Map.entry("[ac]", List.of("a", "c")),
                Map.entry("[c-b]", List.of("b", "c")),
                Map.entry("[^a-c]", List.of("*", "]", "\\")),
                Map.entry("[\\]]", List.of("]")),
                Map.entry("[ab", List.of("a", "b")),
                Map.entry("[]", List.of()),
                Map.entry("\\*", List.of("*")),
                Map.entry("\\", List.of("\\")));
        matches.forEach((pattern, matching) -> {
            done(a.write(names.stream().<Write>map(name -> put(key(name), "v")).toList(), ME));

            clear(b, OTHER, key(pattern), 0, false);

            assertThat(names)
                    .filteredOn(name -> read(a, key(name)).isEmpty())
                    .as(pattern)
                    .isEqualTo(matching);
        });
    }

    @Test
    void aCopyIsGrantedForNoLongerThanTheValueLasts() {
        write(a, ME, put(key, "v"));
        write(a, ME, new Put(key("for ever"), bytes("v"), NOTE, ZERO, NONE, NONE));
        Duration longer = LONG.multipliedBy(2);

        assertThat(copyFor(key, ZERO, SHORT)).isEqualTo(SHORT);
        assertThat(copyFor(key, ZERO, longer)).isBetween(LONG.dividedBy(2), LONG);
        assertThat(copyFor(key, longer.multipliedBy(2), longer)).isEqualTo(longer);
        assertThat(copyFor(key("for ever"), ZERO, longer)).isEqualTo(longer);
    }

    @Test
    void holdersHaveDroppedTheirCopiesWhenAWriteSaysSo() {
        List<Function<SharedKey, Written>> kinds =
                List.of(each -> evict(a, ME, each), each -> write(a, ME, put(each, "w")), _ -> clear(a, ME));
        Heard atWriter = listenAt(a);
        Heard elsewhere = listenAt(b);
        for (int i = 0; i < kinds.size(); i++) {
            SharedKey held = key(i + " \377");
            load(a, held).fill("v");
            done(a.read(held, ZERO, LONG));
            done(b.read(held, ZERO, LONG));

            CompletionStage<?> dropped = kinds.get(i).apply(held).copiesDropped();

            done(dropped);
            assertThat(elsewhere.writes).contains(held);
            assertThat(atWriter.writes).contains(held);
        }
    }

    @Test
    void aListenerHearsNothingAfterItsSubscriptionIsCancelled() {
        Heard gone = new Heard();
        b.listen(gone).cancel();
        Heard staying = listenAt(b);
        load(a, key).fill("v");
        done(b.read(key, ZERO, LONG));

        done(evict(a, ME, key).copiesDropped());

        assertThat(staying.writes).contains(key);
        assertThat(gone.writes).isEmpty();
    }

    /** Lets {@link SharedStore#LONGEST_PAUSE} pass, so it is not a test of every topology. Each kind of store calls it once. */
    protected final void checkThatAPauseAndAClearAreGivenUp() {
        write(b, OTHER, new Pause(key, true));
        done(b.fence(key("cleared*"), OTHER, true));
        pass(LONGEST_PAUSE.dividedBy(2));
        assertThat(load(a, key).fill("v")).isEqualTo(REFUSED);
        assertThat(load(a, key("cleared")).fill("v")).isEqualTo(REFUSED);

        pass(LONGEST_PAUSE.dividedBy(2));

        assertThat(load(a, key).fill("v")).isEqualTo(STORED);
        assertThat(load(a, key("cleared")).fill("v")).isEqualTo(STORED);
    }

    private Duration copyFor(SharedKey held, Duration idleTtl, Duration wanted) {
        return done(b.read(held, idleTtl, wanted)).orElseThrow().copyFor();
    }

    /** Allows for a server that counts in whole milliseconds. */
    private Duration since(long time) {
        return Duration.ofNanos(ticker().nanos() - time).plusMillis(1);
    }
}
