package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore.Listener;
import io.cacheguard.domain.store.Ticket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The messages about shared entries. Whatever else arrives on their channels is skipped, like a lost message.
 *
 * <pre>
 * to every store   'S' or 'R', TICKET KEY    a ticket was spent, or released
 * to a holder      'W', ID WRITER KEY        the key was written
 * to the writer    'A', ID                   the holder has dropped its copy
 * </pre>
 */
final class SharedMessages {
    private final Nonces nonces = new Nonces();

    /** This store's name as a holder. */
    final String address = nonces.next();

    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final Map<String, CompletableFuture<Void>> unanswered = new ConcurrentHashMap<>();
    private volatile BiConsumer<byte[], byte[]> publisher = (_, _) -> {};
    private volatile Runnable onDisconnection = () -> {};

    Map<String, Consumer<byte[]>> channels() {
        return Map.of(SharedLayout.SIGNALS, this::signal, SharedLayout.inbox(address), this::receive);
    }

    /** The link needs the channels, and so is made later. */
    void attach(Link link, Runnable disconnected) {
        publisher = link::publish;
        onDisconnection = disconnected;
    }

    void disconnected() {
        onDisconnection.run();
    }

    Subscription listen(Listener listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** Ends when the holder has dropped its copy of the key, or after the time for which it may still serve one. */
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    CompletableFuture<Void> tell(String holder, SharedKey key, long microsLeft) {
        if (holder.equals(address)) {
            listeners.forEach(listener -> listener.written(key));
            return completedFuture(null);
        }
        String id = nonces.next();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        unanswered.put(id, answer);
        answer.completeOnTimeout(null, microsLeft, MICROSECONDS).thenRun(() -> unanswered.remove(id));
        send(holder, "W" + id + ' ' + address + ' ' + key.text());
        return answer;
    }

    private void signal(byte[] message) {
        String[] fields = new String(message, ISO_8859_1).split(" ", 2);
        if (fields.length == 2 && !fields[0].isEmpty()) {
            Ticket ticket = new Ticket(fields[0].substring(1));
            listeners.forEach(
                    listener -> listener.signalled(new SharedKey(fields[1]), ticket, fields[0].startsWith("R")));
        }
    }

    private void receive(byte[] message) {
        String[] fields = new String(message, ISO_8859_1).split(" ", 3);
        if (fields.length == 3 && fields[0].startsWith("W")) {
            listeners.forEach(listener -> listener.written(new SharedKey(fields[2])));
            send(fields[1], "A" + fields[0].substring(1));
        } else if (fields[0].startsWith("A")) {
            Optional.ofNullable(unanswered.get(fields[0].substring(1))).ifPresent(answer -> answer.complete(null));
        }
    }

    private void send(String to, String message) {
        publisher.accept(SharedLayout.inbox(to).getBytes(ISO_8859_1), message.getBytes(ISO_8859_1));
    }
}
