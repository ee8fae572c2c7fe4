package io.cacheguard.adapters.topology;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** A short check that a store's commands and messages both get through, for keys in many slots. */
final class Exchange {
    private static final Duration LONG = Duration.ofMinutes(1);

    private Exchange() {}

    static void check(RedisConnectionFactory settings) {
        try (RedisStore store = RedisStore.connect(settings, "exchange")) {
            check(store);
        }
    }

    static void check(CacheStore store) {
        String cache = UUID.randomUUID().toString();
        List<CacheKey> keys = IntStream.range(0, 10)
                .mapToObj(i -> new CacheKey(cache, "" + i))
                .toList();
        List<Claim> claims =
                keys.stream().map(key -> new Claim(key, LONG, false)).toList();
        CompletableFuture<Ticket> signalled = new CompletableFuture<>();
        store.onSignal(signalled::complete);
        done(store.claim(claims));
        List<Ticket> tickets = done(store.claim(claims)).stream()
                .map(claimed -> claimed.ticket().orElseThrow())
                .toList();

        done(store.fill(IntStream.range(0, keys.size())
                .mapToObj(i -> new Fill(keys.get(i), tickets.get(i), new byte[] {(byte) i}, LONG))
                .toList()));

        assertThat(done(store.read(keys)).get(7)).contains(new byte[] {7});
        assertThat(done(signalled)).isIn(tickets);
        done(store.revoke(keys));
        assertThat(done(store.read(keys))).allMatch(Optional::isEmpty);
    }

    static <T> T done(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(2, SECONDS).join();
    }
}
