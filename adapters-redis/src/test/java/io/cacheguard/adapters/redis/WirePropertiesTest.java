package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.CacheKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** What Redis is sent and what arrives from it, for any text and any bytes. */
final class WirePropertiesTest {

    private static final KeyLayout LAYOUT = new KeyLayout("app", 0, false);

    @Property(seed = "1", tries = 30)
    void differentKeysHaveDifferentNamesAndEachSharesItsSlotTagWithItsTicket(@ForAll("manyKeys") List<CacheKey> keys) {
        Map<String, CacheKey> owners = new HashMap<>();
        for (CacheKey key : keys) {
            String entry = new String(LAYOUT.entry(key), ISO_8859_1);
            String ticket = new String(LAYOUT.ticket(key), ISO_8859_1);

            assertThat(owners.computeIfAbsent(entry, _ -> key)).isEqualTo(key);
            assertThat(owners.computeIfAbsent(ticket, _ -> key)).isEqualTo(key);
            assertThat(ticket).isNotEqualTo(entry).startsWith(entry.substring(0, entry.indexOf('}') + 1));
        }
    }

    @Property(seed = "1", tries = 2000)
    void aMessageIsReadWholeOrSkipped(@ForAll("messages") byte[] message) {
        long lines = new String(message, UTF_8).lines().count();

        assertThat((long) RosterMessages.announcements(message).size()).isIn(0L, lines);
        RosterMessages.acknowledgement(message)
                .ifPresent(read -> assertThat(RosterMessages.acknowledgement(RosterMessages.encode(read)))
                        .contains(read));
    }

    /** Made of what the layout escapes and of what its escapes look like, so that near misses are common. */
    @Provide
    Arbitrary<List<CacheKey>> manyKeys() {
        Arbitrary<String> text = Arbitraries.of(
                        ":", "{", "}", "%", "?", "\ud800", "\udc00", "\n", "d800", "007d", "003a", ":ticket")
                .list()
                .ofMaxSize(3)
                .map(pieces -> String.join("", pieces));
        return Combinators.combine(Arbitraries.of("a", "a:", "a%003a", "a}"), text)
                .as(CacheKey::new)
                .list()
                .ofSize(1000);
    }

    @Provide
    Arbitrary<byte[]> messages() {
        String intact = "7 1 7 writer 00000000000000ff shops\n7 2 8 writer  shops";
        Arbitrary<byte[]> damaged = Combinators.combine(
                        Arbitraries.integers().between(0, intact.length()),
                        Arbitraries.integers().between(0, 20),
                        Arbitraries.of("", " ", "\n", "-", "g", "\0", "é", "9".repeat(20)))
                .as((at, lost, added) -> new StringBuilder(intact)
                        .replace(at, at + lost, added)
                        .toString()
                        .getBytes(UTF_8));
        return Arbitraries.oneOf(Arbitraries.bytes().array(byte[].class), damaged);
    }
}
