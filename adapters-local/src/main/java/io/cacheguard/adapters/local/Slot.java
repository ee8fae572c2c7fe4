package io.cacheguard.adapters.local;

import io.cacheguard.domain.store.Ticket;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the store holds for one key. Its bytes and its ticket each last until their own time. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record Slot(
        byte @Nullable [] bytes, long bytesEnd, @Nullable Ticket ticket, long ticketEnd) {

    static final Slot EMPTY = new Slot(null, 0, null, 0);

    static Slot of(byte[] bytes, long end) {
        return new Slot(bytes, end, null, 0);
    }

    Optional<byte[]> bytesAt(long now) {
        return now < bytesEnd ? Optional.ofNullable(bytes) : Optional.empty();
    }

    Optional<Ticket> ticketAt(long now) {
        return now < ticketEnd ? Optional.ofNullable(ticket) : Optional.empty();
    }

    Slot withTicket(Ticket next, long end) {
        return new Slot(bytes, bytesEnd, next, Math.max(end, ticketEnd));
    }

    Slot withoutTicket() {
        return new Slot(bytes, bytesEnd, null, 0);
    }

    long end() {
        return Math.max(bytesEnd, ticketEnd);
    }

    int size() {
        return bytes == null ? 0 : bytes.length;
    }
}
