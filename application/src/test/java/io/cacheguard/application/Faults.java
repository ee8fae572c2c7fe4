package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.reflect.Reflection;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** Breaks the asynchronous calls of a port, and of the roster that it gives, by method name. */
final class Faults {

    enum Mode {
        FAIL,
        HANG,
        /** The call takes effect, and its reply never comes. */
        LOSE_REPLY,
        /** The call takes effect, and its reply comes with {@link #heal}. */
        DELAY_REPLY
    }

    final List<String> calls = new CopyOnWriteArrayList<>();

    private final CompletableFuture<Void> healed = new CompletableFuture<>();
    private volatile Mode mode;
    private volatile Set<String> methods = Set.of();

    /** Breaks the named methods; or, if none is named, all of them and the messages too. */
    void set(Mode next, String... names) {
        methods = Set.of(names);
        mode = next;
    }

    void heal() {
        mode = null;
        healed.complete(null);
    }

    <T> T around(Class<T> port, T target) {
        return Reflection.newProxy(port, (proxy, method, args) -> {
            calls.add(method.getName());
            if (method.getName().equals("join")) {
                return around(Roster.class, (Roster)
                        method.invoke(target, around(RosterListener.class, (RosterListener) args[0])));
            }
            Mode broken = methods.isEmpty() || methods.contains(method.getName()) ? mode : null;
            if (broken != null && method.getReturnType() == void.class) {
                return null;
            }
            if (broken == null || method.getReturnType() != CompletionStage.class) {
                return method.invoke(target, args);
            }
            if (broken == Mode.DELAY_REPLY) {
                return ((CompletionStage<?>) method.invoke(target, args)).thenCombine(healed, (reply, now) -> reply);
            }
            if (broken == Mode.LOSE_REPLY) {
                method.invoke(target, args);
            }
            return broken == Mode.FAIL ? failedFuture(new BackendException("down")) : new CompletableFuture<>();
        });
    }
}
