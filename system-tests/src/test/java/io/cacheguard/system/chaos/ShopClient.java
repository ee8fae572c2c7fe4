package io.cacheguard.system.chaos;

import static java.util.stream.Collectors.joining;

import io.cacheguard.system.chaos.HttpConnection.Reply;
import io.cacheguard.system.chaos.Operation.Kind;
import io.cacheguard.system.chaos.Operation.Outcome;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One thread's client of one node. Every request for shops goes into the history. */
final class ShopClient implements AutoCloseable {

    private static final long[] NONE = {};

    private final int node;
    private final HttpConnection http;
    private final Recorder recorder;

    /** A request that has ended. Without a reply, its status is 0. */
    private record Exchange(long start, long end, int status, String note, String body) {
        JsonNode json() {
            return JsonMapper.shared().readTree(body);
        }
    }

    ShopClient(int node, int port, Recorder recorder) {
        this.node = node;
        this.http = new HttpConnection(port);
        this.recorder = recorder;
    }

    Operation read(long id) {
        Exchange exchange = exchange("GET", "/shops/" + id, "");
        long[] keys = {id};
        return switch (exchange.status()) {
            case 200 -> record(Kind.READ, exchange, Outcome.OK, keys, value(exchange.json()));
            case 404 -> record(Kind.READ, exchange, Outcome.OK, keys, Operation.ABSENT);
            default -> record(Kind.READ, exchange, Outcome.UNKNOWN, keys);
        };
    }

    Operation readAll(long[] ids) {
        String list = Arrays.stream(ids).mapToObj(Long::toString).collect(joining(","));
        Exchange exchange = exchange("GET", "/shops?ids=" + list, "");
        if (exchange.status() != 200) {
            return record(Kind.READ, exchange, Outcome.UNKNOWN, ids);
        }
        Map<Long, Long> found = new HashMap<>();
        exchange.json().forEach(shop -> found.put(id(shop), value(shop)));
        long[] values = Arrays.stream(ids)
                .map(id -> found.getOrDefault(id, Operation.ABSENT))
                .toArray();
        return record(Kind.READ, exchange, Outcome.OK, ids, values);
    }

    Operation create() {
        long write = recorder.nextWrite();
        Exchange exchange = exchange("POST", "/shops", shop(write));
        return exchange.status() == 201
                ? record(Kind.CREATE, exchange, Outcome.OK, new long[] {id(exchange.json())}, write)
                : record(Kind.CREATE, exchange, Outcome.UNKNOWN, NONE, write);
    }

    Operation update(long id) {
        long write = recorder.nextWrite();
        return change(Kind.UPDATE, exchange("PUT", "/shops/" + id, shop(write)), id, write);
    }

    /** To be called at most once for an id, in all clients together. */
    Operation delete(long id) {
        return change(Kind.DELETE, exchange("DELETE", "/shops/" + id, ""), id, Operation.deletionOf(id));
    }

    /** Tells whether the node says that it reaches the store, the lock and the outbox. */
    boolean reachesBackends() {
        Exchange exchange = exchange("GET", "/actuator/health/backends", "");
        return exchange.status() == 200
                && exchange.json().required("status").asString().equals("UP");
    }

    @Override
    public void close() {
        http.close();
    }

    private Operation change(Kind kind, Exchange exchange, long id, long write) {
        Outcome outcome = switch (exchange.status()) {
            case 200, 204 -> Outcome.OK;
            case 404 -> Outcome.REFUSED;
            default -> Outcome.UNKNOWN;
        };
        return record(kind, exchange, outcome, new long[] {id}, write);
    }

    private Exchange exchange(String method, String path, String json) {
        long start = recorder.clock.now();
        try {
            Reply reply = http.send(method, path, json);
            String note = reply.status() + " " + reply.cacheStatus();
            return new Exchange(start, recorder.clock.now(), reply.status(), note, reply.body());
        } catch (IOException e) {
            return new Exchange(start, recorder.clock.now(), 0, e.getClass().getSimpleName(), "");
        }
    }

    private Operation record(Kind kind, Exchange exchange, Outcome outcome, long[] keys, long... values) {
        String note = exchange.note().intern();
        return recorder.add(new Operation(kind, node, exchange.start(), exchange.end(), outcome, keys, values, note));
    }

    private static String shop(long write) {
        return "{\"name\":\"" + write + "\",\"avgPrice\":80}";
    }

    private static long id(JsonNode shop) {
        return shop.required("id").asLong();
    }

    private static long value(JsonNode shop) {
        return Long.parseLong(shop.required("name").asString());
    }
}
