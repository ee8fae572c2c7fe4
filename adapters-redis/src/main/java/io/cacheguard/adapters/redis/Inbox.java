package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.Ticket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Passes the messages that one store receives to the nodes that have joined through it. */
final class Inbox {

    /** What the names of this store's nodes begin with, and the name of their channel ends with. */
    private final String address = new Nonces().next();

    private final AtomicLong joined = new AtomicLong();
    private final Map<String, RosterListener> nodes = new ConcurrentHashMap<>();
    private final List<Consumer<Ticket>> signalListeners = new CopyOnWriteArrayList<>();

    static String addressOf(String node) {
        return node.substring(0, Math.max(0, node.lastIndexOf('.')));
    }

    /** Returns what to do with the messages of each channel. */
    Map<String, Consumer<byte[]>> channels(KeyLayout layout) {
        return Map.of(
                layout.signals(),
                this::signal,
                layout.announcements(),
                this::announce,
                layout.acknowledgements(address),
                this::acknowledge);
    }

    /** Returns the new node's name. */
    String add(RosterListener listener) {
        String node = address + '.' + joined.incrementAndGet();
        nodes.put(node, listener);
        return node;
    }

    void remove(String node) {
        nodes.remove(node);
    }

    Subscription onSignal(Consumer<Ticket> listener) {
        signalListeners.add(listener);
        return () -> signalListeners.remove(listener);
    }

    void disconnected() {
        nodes.values().forEach(RosterListener::disconnected);
    }

    private void signal(byte[] message) {
        for (String id : new String(message, US_ASCII).split(" ", -1)) {
            Ticket ticket = new Ticket(id);
            signalListeners.forEach(listener -> listener.accept(ticket));
        }
    }

    private void announce(byte[] message) {
        List<Announcement> announcements = RosterMessages.announcements(message);
        nodes.values().forEach(listener -> listener.announced(announcements));
    }

    private void acknowledge(byte[] message) {
        RosterMessages.acknowledgement(message).ifPresent(acknowledgement -> {
            RosterListener writer = nodes.get(acknowledgement.writer());
            if (writer != null) {
                writer.acknowledged(acknowledgement.node(), acknowledgement.applied());
            }
        });
    }
}
