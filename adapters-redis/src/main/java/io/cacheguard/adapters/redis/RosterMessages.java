package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The text of the roster's messages. Whatever else arrives on their channels is skipped, like a lost message.
 *
 * <pre>
 * announcement      ROSTER NUMBER EPOCH WRITER HASHES CACHE   one per line; each hash is 16 hex digits
 * acknowledgement   ROSTER NUMBER WRITER NODE
 * </pre>
 */
final class RosterMessages {

    private static final int HASH_DIGITS = 16;

    record Acknowledgement(String writer, String node, Position applied) {}

    private RosterMessages() {}

    static String hashes(Notice notice) {
        StringBuilder digits = new StringBuilder(notice.keys().size() * HASH_DIGITS);
        notice.keys().forEach(hash -> digits.append(HexFormat.of().toHexDigits(hash)));
        return digits.toString();
    }

    static Announcement announcement(String line) {
        String[] fields = line.split(" ", 6);
        List<Long> keys = new ArrayList<>();
        for (int i = 0; i < fields[4].length(); i += HASH_DIGITS) {
            keys.add(HexFormat.fromHexDigitsToLong(fields[4], i, i + HASH_DIGITS));
        }
        return new Announcement(position(fields), fields[3], new Notice(fields[5], keys), Long.parseLong(fields[2]));
    }

    static List<Announcement> announcements(byte[] message) {
        return unlessMalformed(() -> new String(message, UTF_8)
                        .lines()
                        .map(RosterMessages::announcement)
                        .toList())
                .orElse(List.of());
    }

    static byte[] encode(Acknowledgement acknowledgement) {
        Position applied = acknowledgement.applied();
        return (applied.roster() + " " + applied.number() + " " + acknowledgement.writer() + " "
                        + acknowledgement.node())
                .getBytes(UTF_8);
    }

    static Optional<Acknowledgement> acknowledgement(byte[] message) {
        String[] fields = new String(message, UTF_8).split(" ", 4);
        return unlessMalformed(() -> new Acknowledgement(fields[2], fields[3], position(fields)));
    }

    private static Position position(String[] fields) {
        return new Position(Long.parseLong(fields[0]), Long.parseLong(fields[1]));
    }

    private static <T> Optional<T> unlessMalformed(Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return Optional.empty();
        }
    }
}
