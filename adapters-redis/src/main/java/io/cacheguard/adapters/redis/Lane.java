package io.cacheguard.adapters.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.BackendException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;

/**
 * Carries one kind of multi-key command. While one is on its way, the calls that arrive share the next, and equal items
 * are sent once: a lone call is never delayed, and a crowd costs few round trips. No call shares a command that was sent
 * before it arrived.
 *
 * <p>On a sharded Redis a command covers one slot, so calls are split by slot and sent at once instead.
 */
final class Lane<T, R> {

    /** Keeps Redis responsive, and within what Lua can unpack. */
    private static final int ITEMS_PER_COMMAND = 500;

    private static final int MAX_WAITING_ITEMS = 100_000;

    private record Call<T, R>(List<T> items, CompletableFuture<List<R>> results) {}

    private final Link link;
    private final boolean ordered;
    private final Function<T, byte[]> keyOf;
    private final Function<List<T>, CompletionStage<List<R>>> command;

    private List<Call<T, R>> waiting = new ArrayList<>();
    private int waitingItems;
    private boolean busy;

    /** The command gives one result per item, in order, and never throws. */
    Lane(Link link, Function<T, byte[]> keyOf, Function<List<T>, CompletionStage<List<R>>> command) {
        this(link, false, keyOf, command);
    }

    /** Makes a lane on which the items of one call that have the same key reach Redis in their order, however many they are. */
    static <T, R> Lane<T, R> ordered(
            Link link, Function<T, byte[]> keyOf, Function<List<T>, CompletionStage<List<R>>> command) {
        return new Lane<>(link, true, keyOf, command);
    }

    private Lane(
            Link link,
            boolean ordered,
            Function<T, byte[]> keyOf,
            Function<List<T>, CompletionStage<List<R>>> command) {
        this.link = link;
        this.ordered = ordered;
        this.keyOf = keyOf;
        this.command = command;
    }

    CompletionStage<List<R>> submit(List<T> items) {
        if (items.isEmpty()) {
            return completedFuture(List.of());
        }
        if (link.sharded()) {
            return send(items);
        }
        Call<T, R> call = new Call<>(items, new CompletableFuture<>());
        synchronized (this) {
            if (busy) {
                if (waitingItems >= MAX_WAITING_ITEMS) {
                    return failedFuture(new BackendException("Too many calls are waiting for Redis"));
                }
                waiting.add(call);
                waitingItems += items.size();
                return call.results();
            }
            busy = true;
        }
        drive(List.of(call));
        return call.results();
    }

    /** Sends batches until one is on its way or none is left. A loop, since commands fail at once when disconnected. */
    @SuppressWarnings("FutureReturnValueIgnored") // The calls hear of every failure.
    private void drive(List<Call<T, R>> first) {
        for (List<Call<T, R>> calls = first; !calls.isEmpty(); calls = takeWaiting()) {
            CompletableFuture<?> answered = answer(calls);
            if (!answered.isDone()) {
                answered.whenComplete((_, failure) -> drive(takeWaiting()));
                return;
            }
        }
    }

    private synchronized List<Call<T, R>> takeWaiting() {
        busy = !waiting.isEmpty();
        if (!busy) {
            return List.of();
        }
        List<Call<T, R>> taken = waiting;
        waiting = new ArrayList<>();
        waitingItems = 0;
        return taken;
    }

    private CompletableFuture<?> answer(List<Call<T, R>> calls) {
        Map<T, Integer> positions = new HashMap<>(2 * calls.size());
        List<T> distinct = new ArrayList<>(calls.size());
        List<Integer> asked = new ArrayList<>(calls.size());
        for (Call<T, R> call : calls) {
            for (T item : call.items()) {
                Integer known = positions.putIfAbsent(item, distinct.size());
                asked.add(known != null ? known : distinct.size());
                if (known == null) {
                    distinct.add(item);
                }
            }
        }
        return send(distinct).whenComplete((results, failure) -> {
            Iterator<Integer> next = asked.iterator();
            for (Call<T, R> call : calls) {
                if (failure != null) {
                    call.results().completeExceptionally(failure);
                } else {
                    List<R> own = new ArrayList<>(call.items().size());
                    for (int i = call.items().size(); i > 0; i--) {
                        own.add(results.get(next.next()));
                    }
                    call.results().complete(own);
                }
            }
        });
    }

    private CompletableFuture<List<R>> send(List<T> items) {
        boolean sharded = link.sharded();
        if (items.size() == 1 || (!sharded && items.size() <= ITEMS_PER_COMMAND)) {
            return command.apply(items).toCompletableFuture();
        }
        Collection<List<Integer>> slots = IntStream.range(0, items.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> sharded ? ClusterSlotHashUtil.calculateSlot(keyOf.apply(items.get(i))) : 0))
                .values();
        Map<Integer, R> results = new ConcurrentHashMap<>();
        List<CompletableFuture<Void>> sent = new ArrayList<>();
        for (List<Integer> slot : slots) {
            CompletableFuture<Void> turn = completedFuture(null);
            for (List<Integer> part : slot.stream()
                    .gather(Gatherers.windowFixed(ITEMS_PER_COMMAND))
                    .toList()) {
                sent.add(turn.thenCompose(
                                _ -> command.apply(part.stream().map(items::get).toList()))
                        .thenAccept(replies -> IntStream.range(0, part.size())
                                .forEach(i -> results.put(part.get(i), replies.get(i)))));
                turn = ordered ? sent.getLast() : turn;
            }
        }
        return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
                .thenApply(_ ->
                        IntStream.range(0, items.size()).mapToObj(results::get).toList());
    }
}
