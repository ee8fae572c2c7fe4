package io.cacheguard.adapters.local;

import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.HeadStart;
import io.cacheguard.domain.store.Ticket;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the store holds for one key. Its bytes and its ticket each last until their own time. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record Slot(
        byte @Nullable [] bytes,
        long bytesEnd,
        @Nullable Ticket ticket,
        long ticketEnd,
        @Nullable String ahead,
        long aheadEnd) {

    static final Slot EMPTY = of(null, 0);

    static Slot of(byte @Nullable [] bytes, long end) {
        return new Slot(bytes, end, null, 0, null, 0);
    }

    Optional<byte[]> bytesAt(long now) {
        return now < bytesEnd ? Optional.ofNullable(bytes) : Optional.empty();
    }

    Optional<Ticket> ticketAt(long now) {
        return now < ticketEnd ? Optional.ofNullable(ticket) : Optional.empty();
    }

    Optional<String> aheadAt(long now) {
        return now < aheadEnd ? Optional.ofNullable(ahead) : Optional.empty();
    }

    Slot claimed(Claim claim, long now, Supplier<Ticket> newTicket) {
        long end = now + claim.lifetime().toNanos();
        if (ticketAt(now).isPresent()) {
            return new Slot(bytes, bytesEnd, ticket, Math.max(end, ticketEnd), ahead, aheadEnd);
        }
        HeadStart start = claim.headStart().orElse(null);
        return new Slot(
                bytes,
                bytesEnd,
                newTicket.get(),
                end,
                start == null ? null : start.holder(),
                start == null ? 0 : now + start.length().toNanos());
    }

    Slot withoutTicket() {
        return of(bytes, bytesEnd);
    }

    long end() {
        return Math.max(bytesEnd, ticketEnd);
    }

    int size() {
        return bytes == null ? 0 : bytes.length;
    }
}
