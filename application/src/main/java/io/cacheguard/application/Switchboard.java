package io.cacheguard.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.admin.Switches;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Fill;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the switches of this node's caches the same as on every other node. The store holds each cache's latest setting,
 * and an announcement has all nodes read it. A node that knows a later one than the store, as after a flush, puts it back.
 */
final class Switchboard {

    /** No cache has such a name. */
    private static final String TOPIC = " switches";

    private static final Duration KEPT_FOR = Duration.ofDays(30);
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(5);

    private record Setting(long version, Switches switches) {

        static final Setting NONE = new Setting(0, Switches.NONE);

        byte[] encode() {
            return "%d %s %s %s"
                    .formatted(version, switches.audit(), switches.bypass(), switches.concurrentLoads())
                    .getBytes(UTF_8);
        }

        static Setting decode(Optional<byte[]> stored) {
            try {
                return stored.map(bytes -> new String(bytes, UTF_8).split(" ", -1))
                        .filter(fields -> fields.length == 4)
                        .map(fields -> new Setting(
                                Long.parseLong(fields[0]),
                                new Switches(
                                        field(fields[1], Double::valueOf),
                                        field(fields[2], Boolean::valueOf),
                                        field(fields[3], Integer::valueOf))))
                        .orElse(NONE);
            } catch (IllegalArgumentException anotherFormat) {
                return NONE;
            }
        }

        private static <T> @Nullable T field(String text, Function<String, T> parser) {
            return text.equals("null") ? null : parser.apply(text);
        }
    }

    private final CacheStore store;
    private final Coherence coherence;
    private final Map<String, Consumer<Switches>> caches = new ConcurrentHashMap<>();
    private final Map<String, Setting> settings = new ConcurrentHashMap<>();
    private final SingleRun reading = new SingleRun(this::readAll);
    final Sleeper sleeper;

    Switchboard(CacheStore store, Coherence coherence, Time time) {
        this.store = store;
        this.coherence = coherence;
        this.sleeper = new Sleeper(time);
        coherence.state.watch(TOPIC, new LocalState.Watcher(hash -> reading.again(), reading::again));
    }

    /** Passes the cache's switches on whenever they change. */
    void connect(String cache, Consumer<Switches> apply) {
        caches.put(cache, apply);
        reading.again();
    }

    Switches of(String cache) {
        return setting(cache).switches();
    }

    /** Fails if another change comes in between. */
    CompletionStage<Switches> change(String cache, UnaryOperator<Switches> change, long rosterTime) {
        return replace(
                        cache,
                        latest -> new Setting(
                                Math.max(rosterTime, latest.version() + 1), change.apply(latest.switches())))
                .thenCompose(setting -> coherence.tellAll(TOPIC, 0).thenApply(heard -> setting.switches()));
    }

    private CompletionStage<Setting> replace(String cache, UnaryOperator<Setting> change) {
        CacheKey key = new CacheKey(TOPIC, cache);
        return store.claim(List.of(Tickets.claim(key, true))).thenCompose(claimed -> {
            adopt(cache, Setting.decode(claimed.get(0).bytes()));
            Setting next = change.apply(setting(cache));
            return store.fill(List.of(new Fill(key, claimed.get(0).ticket().orElseThrow(), next.encode(), KEPT_FOR)))
                    .thenApply(filled -> {
                        if (!filled.get(0)) {
                            throw new BackendException(
                                    "The switches of cache '%s' were changed meanwhile; try again".formatted(cache));
                        }
                        adopt(cache, next);
                        return next;
                    });
        });
    }

    /** It goes on looking while any switch is set, since the store may lose a setting without a word. */
    private CompletionStage<?> readAll() {
        List<CacheKey> keys = caches.keySet().stream()
                .map(cache -> new CacheKey(TOPIC, cache))
                .toList();
        if (keys.isEmpty()) {
            return completedFuture(null);
        }
        return store.read(keys).whenComplete((stored, failure) -> {
            for (int i = 0; failure == null && i < keys.size(); i++) {
                reconcile(keys.get(i).text(), Setting.decode(stored.get(i)));
            }
            if (failure != null
                    || settings.values().stream()
                            .anyMatch(setting -> !setting.switches().equals(Switches.NONE))) {
                Stages.always(sleeper.sleep(LOOK_AGAIN_AFTER), reading::again);
            }
        });
    }

    private void reconcile(String cache, Setting stored) {
        adopt(cache, stored);
        if (stored.version() < setting(cache).version()) {
            replace(cache, latest -> latest).thenCompose(restored -> coherence.tellAll(TOPIC, 0));
        }
    }

    private synchronized void adopt(String cache, Setting seen) {
        if (seen.version() > setting(cache).version()) {
            settings.put(cache, seen);
            requireNonNull(caches.get(cache)).accept(seen.switches());
        }
    }

    private Setting setting(String cache) {
        return settings.getOrDefault(cache, Setting.NONE);
    }
}
