package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.Message;

/** The channels that one store listens to, and what it does with the messages of each. */
record Channels(Map<String, Consumer<byte[]>> receivers) {

    byte[][] names() {
        return receivers.keySet().stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    void deliver(Message message) {
        requireNonNull(receivers.get(new String(message.getChannel(), UTF_8))).accept(message.getBody());
    }
}
