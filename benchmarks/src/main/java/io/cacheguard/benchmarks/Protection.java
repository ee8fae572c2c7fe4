package io.cacheguard.benchmarks;

import static org.awaitility.Awaitility.await;

import com.google.common.collect.ContiguousSet;
import com.google.common.io.Closer;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.Source;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.json.JsonMapper;

/** The steps of the {@link Guide}. From CacheGuard's defaults on, each keeps those before it. */
enum Protection {
    NONE("No cache"),
    CACHE_ASIDE("Plain cache-aside"),
    DEFAULTS("CacheGuard's defaults"),
    KEY_FILTER("With a key filter"),
    PINNED("With the top 100 pinned"),
    ORIGIN_LIMIT("With 8 loads per node");

    /** One node. */
    interface Reader {
        Map<Long, Shop> read(List<Long> ids);
    }

    final String title;

    Protection(String title) {
        this.title = title;
    }

    Reader start(int redisPort, ShopTable table, Closer closer) {
        return switch (this) {
            case NONE -> ids -> table.loadAll(Set.copyOf(ids));
            case CACHE_ASIDE -> cacheAside(redisPort, table, closer);
            default -> guard(redisPort, table, closer);
        };
    }

    private Reader guard(int redisPort, ShopTable table, Closer closer) {
        RedisStore store = RedisStore.connect(Scene.redisUri(redisPort), "guide");
        closer.register(store::close);
        CacheGuards guards = CacheGuards.builder(store, store.setNxLocks()).build();
        closer.register(guards::close);
        // What is loaded before the node has reached Redis would not be cached.
        CacheGuard<Long, Long> probe =
                guards.define("probe", Long.class, Long.class).build(Optional::of);
        await().until(() -> probe.answer(0L).source() == Source.NEAR);

        CacheDefinition<Long, Shop> definition =
                guards.define("shops", Long.class, Shop.class).ttlByValue(shop -> table.ttl());
        if (includes(KEY_FILTER)) {
            definition.keyFilter(first(ShopTable.SHOPS));
        }
        if (includes(PINNED)) {
            definition.pinned(first(100), Schedule.every(Duration.ofMinutes(10)));
        }
        if (includes(ORIGIN_LIMIT)) {
            definition.originLimit(OriginLimit.builder().concurrentLoads(8).build());
        }
        CacheGuard<Long, Shop> shops = definition.build(table);

        guards.warmedUp().join();
        AtomicLong absent = new AtomicLong(Long.MAX_VALUE);
        await().until(() ->
                !includes(KEY_FILTER) || shops.answer(absent.decrementAndGet()).source() == Source.FILTER);
        return shops::getAll;
    }

    private boolean includes(Protection step) {
        return compareTo(step) >= 0;
    }

    private static KeySource<Long> first(long shops) {
        return KeySource.of(ContiguousSet.closedOpen(0, shops));
    }

    /** GET; load; SET. It caches no absence, and goes to the origin at once if Redis is away. */
    private static Reader cacheAside(int redisPort, ShopTable table, Closer closer) {
        RedisClient client = RedisClient.create(Scene.redisUri(redisPort));
        closer.register(client::shutdown);
        client.setOptions(ClientOptions.builder().autoReconnect(false).build());
        RedisCommands<String, String> redis = client.connect().sync();
        JsonMapper json = JsonMapper.shared();
        return ids -> {
            Map<Long, Shop> shops = new HashMap<>();
            Set<Long> missing = new HashSet<>(ids);
            try {
                for (Long id : ids) {
                    String cached = redis.get("shops:" + id);
                    if (cached != null) {
                        shops.put(id, json.readValue(cached, Shop.class));
                        missing.remove(id);
                    }
                }
            } catch (RedisException away) {
                return table.loadAll(Set.copyOf(ids));
            }
            Map<Long, Shop> loaded = missing.isEmpty() ? Map.of() : table.loadAll(missing);
            loaded.forEach((id, shop) ->
                    redis.set("shops:" + id, json.writeValueAsString(shop), SetArgs.Builder.px(table.ttl())));
            shops.putAll(loaded);
            return shops;
        };
    }
}
