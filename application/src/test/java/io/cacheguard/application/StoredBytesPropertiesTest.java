package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.primitives.Bytes;
import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.codec.ValueCodec;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsCoverage;

/** Whatever is in the store, a reader gets a value of its type or a miss. An {@link Error} would fail a property. */
final class StoredBytesPropertiesTest {

    interface Payment {}

    record Card(String number, YearMonth expires) implements Payment {}

    static final class Customer {
        final Set<Customer> friends = new HashSet<>(Set.of(this));
        Payment payment = new Card("4111", YearMonth.of(2030, 1));
    }

    record Order(
            long id, Customer customer, SortedMap<String, BigDecimal> prices, Instant placed, List<Object> notes) {}

    private static final ValueCodec<Order> CODEC = new FieldCodecs().forType(Order.class);
    private static final byte[] PAYLOAD = CODEC.encode(new Order(
            7,
            new Customer(),
            new TreeMap<>(Map.of("tea", new BigDecimal("1.10"))),
            Instant.EPOCH,
            List.of(
                    "\ud800",
                    1.5,
                    new long[][] {{1}},
                    new byte[] {1},
                    Optional.of(DayOfWeek.MONDAY),
                    Map.of(1, Set.of(2L)))));
    private static final byte[] ENTRIES = Entry.join(List.of(entry(Optional.of(PAYLOAD)), entry(Optional.empty())));

    @Property(seed = "1", tries = 3000)
    void theCodecReadsAnOrderOrRefusesAndOnlyReadsWhatItRecognizes(@ForAll("payloads") byte[] bytes) {
        boolean recognized = CODEC.recognizes(bytes, 0, bytes.length);
        Throwable refusal = catchThrowable(
                () -> assertThat(CODEC.decode(bytes, 0, bytes.length)).isNotNull());

        if (refusal == null) {
            assertThat(recognized).isTrue();
        } else {
            assertThat(refusal)
                    .isInstanceOf(RuntimeException.class)
                    .hasMessageStartingWith("value")
                    .hasNoCause();
        }
        Statistics.collect(refusal == null);
        Statistics.coverage(StoredBytesPropertiesTest::bothOutcomes);
    }

    @Property(seed = "1", tries = 2000)
    void bytesSplitIntoWholeEntriesOrIntoNone(@ForAll("entries") byte[] bytes) {
        List<Entry> entries = Entry.split(bytes);

        assertThat(Entry.join(entries)).isEqualTo(entries.isEmpty() ? new byte[0] : bytes);
        assertThat(entries).allSatisfy(entry -> assertThatNoException().isThrownBy(() -> entry.recognizedBy(CODEC)));
        Statistics.collect(entries.isEmpty());
        Statistics.coverage(StoredBytesPropertiesTest::bothOutcomes);
    }

    @Provide
    Arbitrary<byte[]> payloads() {
        return randomOrDamaged(PAYLOAD);
    }

    @Provide
    Arbitrary<byte[]> entries() {
        return randomOrDamaged(ENTRIES);
    }

    /** The damage is a few bytes in place of a few others, or of all that follow. */
    private static Arbitrary<byte[]> randomOrDamaged(byte[] intact) {
        Arbitrary<byte[]> noise = Arbitraries.bytes().array(byte[].class);
        Arbitrary<byte[]> damaged = Combinators.combine(
                        Arbitraries.integers().between(0, intact.length).withDistribution(RandomDistribution.uniform()),
                        Arbitraries.of(0, 1, 1, 2, intact.length),
                        Arbitraries.bytes().array(byte[].class).ofMaxSize(5))
                .as((at, lost, added) -> Bytes.concat(
                        Arrays.copyOf(intact, at),
                        added,
                        Arrays.copyOfRange(intact, Math.min(at + lost, intact.length), intact.length)));
        return Arbitraries.oneOf(noise, damaged, damaged, damaged);
    }

    private static void bothOutcomes(StatisticsCoverage coverage) {
        coverage.check(true).count(count -> count > 10);
        coverage.check(false).count(count -> count > 10);
    }

    private static Entry entry(Optional<byte[]> payload) {
        return Entry.of(1, 2, new Entry.Span(3, 4, 5), Duration.ZERO, payload);
    }
}
