package io.cacheguard.benchmarks;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Setup;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.domain.codec.ValueCodec;
import io.lettuce.core.SetArgs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What an entry takes in Redis, beside a plain SET of as many bytes as its payload with a TTL, under the cache's name and the key. */
final class EntrySize implements Row {

    private static final Aim AIM = Aim.atMost(64, " B");

    /** Redis allocates in steps, so that any one size would be lucky or unlucky. */
    private static final int SMALLEST = 100;

    private static final int SIZES = 1000;

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT);
    }

    @Override
    public void run(Run run) throws Exception {
        LongFunction<Shop> rows = id -> Shop.of(id, SMALLEST + (int) id);
        List<Shop> shops = LongStream.range(0, run.pace.pick(10, SIZES, SIZES))
                .mapToObj(rows)
                .toList();
        try (Fleet fleet = new Fleet(Contender.CACHEGUARD_DEFAULT, 1, run.scene(rows))) {
            fleet.bringNear(shops);
            List<String> entries = Lists.transform(fleet.keys(shops), fleet.node(0)::redisKey);
            List<String> plain = Lists.transform(fleet.keys(shops), fleet.setup::plainKey);
            ValueCodec<Shop> codec = new FieldCodecs().forType(Shop.class);
            for (Shop shop : shops) {
                run.redis.set(
                        fleet.setup.plainKey(shop.id()),
                        "x".repeat(codec.encode(shop).length),
                        SetArgs.Builder.px(Setup.TTL));
            }
            Map<String, ToLongFunction<String>> measures = ImmutableMap.of(
                    "length of the value", run.redis::strlen,
                    "length of key and value", key -> key.length() + run.redis.strlen(key),
                    "`MEMORY USAGE`", run.redis::memoryUsage);
            List<List<String>> lines = new ArrayList<>();
            measures.forEach((name, measure) -> {
                double ours = entries.stream().collect(Collectors.averagingLong(measure));
                double theirs = plain.stream().collect(Collectors.averagingLong(measure));
                lines.add(List.of(name, Report.format("%.1f", ours), Report.format("%.1f", theirs)));
                run.report.verdict(AIM.judge("An entry beyond a plain SET, " + name, ours - theirs));
            });
            run.report.section(
                    "Bytes per entry in Redis",
                    Report.format(
                            "The mean over shops of %d to %,d bytes as usual JSON. The plain SET is as long as the payload,%nunder keys like `%s` and `%s`.",
                            SMALLEST, SMALLEST + shops.size(), entries.get(1), plain.get(1)),
                    List.of("Measure", "CacheGuard", "Plain SET"),
                    lines);
        }
    }
}
