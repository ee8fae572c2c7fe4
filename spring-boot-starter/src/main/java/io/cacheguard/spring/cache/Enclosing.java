package io.cacheguard.spring.cache;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The slots that the calls around this one are loading, as a service does around its repository. An asynchronous read of one
 * of them would wait for the load that waits for it, and the guard sees such a cycle only among calls that block.
 */
record Enclosing(List<Slot> slots) {
    private static final Enclosing NONE = new Enclosing(List.of());
    private static final ThreadLocal<@Nullable Enclosing> CURRENT = new ThreadLocal<>();

    static Enclosing thisThread() {
        Enclosing current = CURRENT.get();
        return current != null ? current : NONE;
    }

    static Enclosing subscriber(ContextView context) {
        return context.<Enclosing>getOrEmpty(Enclosing.class).orElse(NONE).and(thisThread().slots);
    }

    Enclosing and(List<Slot> inner) {
        return inner.isEmpty()
                ? this
                : new Enclosing(Stream.concat(slots.stream(), inner.stream()).toList());
    }

    boolean loads(Slot slot) {
        return slots.stream()
                .anyMatch(outer -> outer.view().name().equals(slot.view().name())
                        && outer.id().equals(slot.id()));
    }

    Context addedTo(ContextView context) {
        return Context.of(context).put(Enclosing.class, this);
    }

    CompletableFuture<?> around(Waiting.Step<?> method) throws Throwable {
        Enclosing before = CURRENT.get();
        CURRENT.set(this);
        try {
            return method.begin();
        } finally {
            CURRENT.set(before);
        }
    }
}
