package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Invalidator;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Member;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's access to the roster, which is one Redis key so that it is evicted whole or not at all. */
final class RedisRoster implements Roster {

    private static final Script RENEW = Script.load("server", "roster", "renew");
    private static final Script ANNOUNCE = Script.load("server", "roster", "writes", "announce");
    private static final Script INVALIDATE = Script.load("server", "roster", "writes", "invalidate");
    private static final Script MARK = Script.load("server", "roster", "writes", "mark");
    private static final long LEAVE = -1;

    /** Has no equality, so that a lane never lets two writers share one marking. */
    private static final class Slot {

        final int index;

        Slot(long key) {
            this.index = Math.floorMod(key, MARKS);
        }
    }

    private record Write(List<CacheKey> keys, Notice notice, List<Slot> slots) {}

    private final Link link;
    private final KeyLayout layout;
    private final Inbox inbox;
    private final RosterListener listener;
    private final AtomicReference<@Nullable Long> lastRoster = new AtomicReference<>();
    private final String node;
    private final Lane<Slot, Marking> markings;
    private final Lane<Slot, Marking> readings;
    private final Lane<Notice, Announced> notices;
    private final Lane<Write, Invalidator.Result> writes;

    RedisRoster(Link link, KeyLayout layout, Inbox inbox, RosterListener listener) {
        this.link = link;
        this.layout = layout;
        this.inbox = inbox;
        this.listener = listener;
        this.node = inbox.add(listener);
        this.markings = new Lane<>(link, slot -> layout.roster(), slots -> sendMarks(slots, true));
        this.readings = new Lane<>(link, slot -> layout.roster(), slots -> sendMarks(slots, false));
        this.notices = new Lane<>(link, notice -> layout.roster(), this::sendNotices);
        this.writes = new Lane<>(link, write -> layout.roster(), this::sendWrites);
    }

    @Override
    public String node() {
        return node;
    }

    @Override
    public CompletionStage<Renewal> renew(Duration lease, Position applied) {
        return sendRenewal(NANOSECONDS.toMicros(lease.toNanos()), applied).thenApply(reply -> {
            long roster = (Long) reply.get(0);
            return new Renewal(
                    new Position(roster, (Long) reply.get(1)),
                    (Long) reply.get(2),
                    announcements(reply.get(5)),
                    rows(reply.get(4)).collect(Collectors.toMap(row -> text(row.get(0)), row -> (Long) row.get(1))),
                    members(reply.get(3), roster));
        });
    }

    @Override
    public CompletionStage<Void> leave() {
        inbox.remove(node);
        return sendRenewal(LEAVE, Position.NONE).thenAccept(reply -> {});
    }

    @Override
    public CompletionStage<List<Marking>> mark(List<Long> keys) {
        return markings.submit(slots(keys));
    }

    @Override
    public CompletionStage<List<Long>> readMarks(List<Long> keys) {
        return readings.submit(slots(keys))
                .thenApply(marks -> marks.stream().map(Marking::after).toList());
    }

    @Override
    public CompletionStage<List<Announced>> announce(List<Notice> batch) {
        return notices.submit(batch);
    }

    @Override
    public Optional<Invalidator> invalidator() {
        return link.sharded()
                ? Optional.empty()
                : Optional.of((keys, notice) -> writes.submit(List.of(new Write(keys, notice, slots(notice.keys()))))
                        .thenApply(results -> results.get(0)));
    }

    @Override
    public void acknowledge(String writer, Position applied) {
        byte[] channel = layout.acknowledgements(Inbox.addressOf(writer)).getBytes(UTF_8);
        byte[] message = RosterMessages.encode(new RosterMessages.Acknowledgement(writer, node, applied));
        link.publish(channel, message);
    }

    private CompletionStage<List<Object>> sendRenewal(long leaseMicros, Position applied) {
        Script.Call call = call(RENEW)
                .arg(LOG_SIZE)
                .arg(node)
                .arg(leaseMicros)
                .arg(applied.roster())
                .arg(applied.number());
        return send(call);
    }

    private CompletionStage<List<Marking>> sendMarks(List<Slot> slots, boolean move) {
        Script.Call call = call(MARK).arg(move ? 1 : 0);
        slots.forEach(slot -> call.arg(slot.index));
        return send(call).thenApply(reply -> markings(reply.get(1)));
    }

    private CompletionStage<List<Announced>> sendNotices(List<Notice> batch) {
        return send(announcing(ANNOUNCE, batch)).thenApply(RedisRoster::announced);
    }

    private CompletionStage<List<Invalidator.Result>> sendWrites(List<Write> batch) {
        Script.Call call =
                announcing(INVALIDATE, batch.stream().map(Write::notice).toList());
        for (Write write : batch) {
            write.keys().forEach(key -> call.key(layout.ticket(key)).key(layout.entry(key)));
            write.slots().forEach(slot -> call.arg(slot.index));
        }
        return send(call).thenApply(reply -> {
            List<Announced> announced = announced(reply);
            List<Marking> marks = markings(reply.get(4));
            List<Invalidator.Result> results = new ArrayList<>(batch.size());
            for (int i = 0, from = 0; i < batch.size(); i++) {
                int to = from + batch.get(i).keys().size();
                results.add(new Invalidator.Result(marks.subList(from, to), announced.get(i)));
                from = to;
            }
            return results;
        });
    }

    private Script.Call announcing(Script script, List<Notice> batch) {
        Script.Call call =
                call(script).arg(LOG_SIZE).arg(layout.announcements()).arg(node);
        batch.forEach(notice -> call.arg(notice.cache()).arg(RosterMessages.hashes(notice)));
        return call;
    }

    private Script.Call call(Script script) {
        return script.call().key(layout.roster());
    }

    /** The roster can change servers without the link noticing. Each server begins a roster of its own. */
    private CompletionStage<List<Object>> send(Script.Call call) {
        return call.sendOn(link).thenApply(reply -> {
            if (!link.reportsDisconnects()) {
                Long roster = (Long) reply.get(0);
                Long last = lastRoster.getAndSet(roster);
                if (last != null && !last.equals(roster)) {
                    listener.disconnected();
                }
            }
            return reply;
        });
    }

    private static List<Slot> slots(List<Long> keys) {
        return keys.stream().map(Slot::new).toList();
    }

    private static List<Marking> markings(Object reply) {
        return rows(reply)
                .map(row -> new Marking((Long) row.get(0), (Long) row.get(1)))
                .toList();
    }

    private static List<Announced> announced(List<Object> reply) {
        List<Member> members = members(reply.get(2), (Long) reply.get(0));
        Optional<Duration> age = Optional.of(micros(reply.get(1)));
        return announcements(reply.get(3)).stream()
                .map(announcement -> new Announced(announcement, members, age))
                .toList();
    }

    private static List<Member> members(Object reply, long roster) {
        return rows(reply)
                .map(row -> new Member(text(row.get(0)), micros(row.get(1)), new Position(roster, (Long) row.get(2))))
                .toList();
    }

    private static List<Announcement> announcements(Object reply) {
        return ((List<?>) reply)
                .stream().map(line -> RosterMessages.announcement(text(line))).toList();
    }

    private static Stream<List<?>> rows(Object reply) {
        return ((List<?>) reply).stream().map(row -> (List<?>) row);
    }

    private static String text(Object reply) {
        return new String((byte[]) reply, UTF_8);
    }

    private static Duration micros(Object reply) {
        return Duration.ofNanos(1000 * (Long) reply);
    }
}
