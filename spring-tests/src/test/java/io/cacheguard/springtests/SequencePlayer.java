package io.cacheguard.springtests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.springframework.cache.Cache;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Plays a random sequence in one set-up. It sees one line for each call, and at the end the entries' bytes. */
final class SequencePlayer {

    /** A key, and the text that Spring makes of it. */
    record Key(Object object, String text) {}

    record Shop(String name) implements Serializable {}

    private final Run run;
    private final MethodStyle style;
    private final List<Key> keys;
    private final List<Row> rows;

    SequencePlayer(Run run, MethodStyle style, List<Key> keys) {
        this.run = run;
        this.style = style;
        this.keys = keys;
        this.rows = keys.stream().map(_ -> run.row("v0")).toList();
    }

    void play(List<Step> steps) {
        StringRedisTemplate redis = run.first().redis();
        redis.delete(redis.keys("shops::*"));
        steps.forEach(this::play);
        Set<String> stored = new TreeSet<>(redis.keys("shops::*"));
        assertThat(stored)
                .isSubsetOf(keys.stream().map(key -> "shops::" + key.text()).toList());
        for (String key : stored) {
            byte[] bytes = redis.execute((RedisCallback<byte[]>)
                    connection -> connection.stringCommands().get(key.getBytes(UTF_8)));
            run.see(() -> key + " holds " + HexFormat.of().formatHex(bytes));
        }
    }

    private void play(Step step) {
        switch (step) {
            case Step.Call call -> run.see(() -> call + " gives " + outcomeOf(call));
            case Step.Transaction(int node, Ending ending, List<Step> steps) ->
                node(node).transaction(ending, () -> steps.forEach(this::play));
            case Step.Settle settle -> run.see(() -> settle + " finds " + settle(settle));
        }
    }

    private String outcomeOf(Step.Call call) {
        Row row = rows.get(call.key());
        int loads = row.reads();
        Object result;
        try {
            result = make(call, node(call.node()), keys.get(call.key()), row);
        } catch (Refusal e) {
            result = e;
        }
        return call.comparesLoads() ? result + " after " + (row.reads() - loads) + " loads" : "" + result;
    }

    private Object make(Step.Call call, Node node, Key key, Row row) {
        Object id = key.object();
        Cache cache = node.cache("shops");
        Supplier<Object> write = () -> shop(row.write(call.value()));
        Runnable update = () -> row.write(call.value());
        Runnable fail = () -> {
            throw new Refusal("failed");
        };
        return switch (call.action()) {
            case READ -> {
                Object found = style.find(node, id, () -> shop(row.read()));
                // Spring may serve a transaction what an inner one has rolled back, so the starter is held to the row.
                yield call.comparesLoads() || node.hasStarter() ? found : shop(row.peek());
            }
            case FAILING_READ -> style.find(node, id, Refusal.body(() -> "failed at " + row.read()));
            case GET -> node.cached("shops", id);
            case GET_WITH_LOADER -> cache.get(id, () -> style.stored(shop(row.read())));
            case PUT_IF_ABSENT -> {
                Cache.ValueWrapper present = cache.putIfAbsent(id, style.stored(shop(row.peek())));
                yield present == null ? "stored" : present.get();
            }
            case SAVE -> style.save(node, id, write);
            case FAILING_SAVE -> style.save(node, id, Refusal.body("failed"));
            case PUT -> done(() -> cache.put(id, style.stored(write.get())));
            case UPDATE -> done(() -> style.update(node, id, update));
            case FAILING_UPDATE -> done(() -> style.update(node, id, fail));
            case EVICT_THEN_UPDATE -> done(() -> node.shops().evictThenUpdate(id, update));
            case EVICT_THEN_FAIL -> done(() -> node.shops().evictThenUpdate(id, fail));
            case UPDATE_ALL -> done(() -> node.shops().updateAll(update));
            case EVICT -> after(write, () -> done(() -> cache.evict(id)));
            case EVICT_BY_TEXT -> after(write, () -> done(() -> cache.evict(key.text())));
            case EVICT_IF_PRESENT -> after(write, () -> cache.evictIfPresent(id));
            case RAW_DELETE -> after(write, () -> node.redis().delete("shops::" + key.text()));
            case CLEAR -> after(write, () -> done(cache::clear));
            // Whether other entries are left is not compared, since a running transaction may be holding back its puts.
            case INVALIDATE ->
                after(write, () -> {
                    boolean hadEntries = cache.invalidate();
                    return TransactionSynchronizationManager.isActualTransactionActive() || hadEntries;
                });
        };
    }

    private String settle(Step.Settle step) {
        Key key = keys.get(step.key());
        Row row = rows.get(step.key());
        Object expected = shop(row.peek());
        Object found = node(step.node()).hasStarter()
                ? style.find(node(1 - step.node()), key.object(), () -> expected)
                : expected;
        node(step.node()).cache("shops").evict(key.object());
        return "" + found;
    }

    private Node node(int number) {
        return number == 0 ? run.first() : run.second();
    }

    private static Object shop(String name) {
        return name == null ? null : new Shop(name);
    }

    private static Object after(Supplier<Object> write, Supplier<Object> removal) {
        return write.get() + ", " + removal.get();
    }

    private static String done(Runnable call) {
        call.run();
        return "done";
    }
}
