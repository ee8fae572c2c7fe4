package io.cacheguard.benchmarks;

import static io.cacheguard.benchmarks.Race.threads;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableMap;
import io.cacheguard.benchmarks.Hits.Step;
import io.cacheguard.benchmarks.Variations.Variation;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.KeyShape;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every row, by its name on the command line. */
final class Rows {

    private static final int MANY = 64;

    private static final List<Contender> REMOTE =
            List.of(Contender.CACHEGUARD_REMOTE, Contender.RECIPE, Contender.SPRING_DEFAULT, Contender.JETCACHE_REMOTE);
    private static final List<Contender> NEAR =
            List.of(Contender.CACHEGUARD_DEFAULT, Contender.JETCACHE_TWO_LEVEL, Contender.REDISSON_LOCAL);
    private static final List<Contender> AND_RECIPE = List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE);

    /** The work that CacheGuard is tuned to. */
    static final ImmutableMap<String, Row> TUNED = ImmutableMap.<String, Row>builder()
            .put("near-hit", NearHit.direct())
            .put("cacheable-near", NearHit.annotated())
            .put(
                    "redis-hit",
                    new Race(
                            "Redis hit",
                            List.of(
                                    Contender.CACHEGUARD_REMOTE,
                                    Contender.RECIPE,
                                    Contender.SPRING_DEFAULT,
                                    Contender.SPRING_LOCKING,
                                    Contender.JETCACHE_REMOTE,
                                    Contender.REDISSON_LOCK),
                            Rows::hits,
                            18,
                            threads(MANY, 2.5),
                            threads(1, 0.95)))
            .put(
                    "cold-load",
                    new Race("Cold loads", AND_RECIPE, Rows::coldLoads, 16, threads(MANY, 2), threads(1, 1.3)))
            .put(
                    "get-all",
                    new Race(
                            "`getAll` of 100 cold keys",
                            AND_RECIPE,
                            options -> new ColdLoads(100, options.valueBytes()),
                            6,
                            new Race.Entry(1, Aim.atLeast(10), Aim.atMost(1, ""))))
            .put(
                    "cold-redisson",
                    new Race(
                            "Cold loads on Redisson",
                            List.of(Contender.CACHEGUARD_REDISSON, Contender.REDISSON_LOCK),
                            Rows::coldLoads,
                            10,
                            threads(MANY, 1),
                            threads(1, 1)))
            .put(
                    "cold-zookeeper",
                    new Race(
                            "Cold loads on ZooKeeper",
                            List.of(Contender.CACHEGUARD_ZOOKEEPER, Contender.CURATOR_LOCK),
                            Rows::coldLoads,
                            8,
                            threads(MANY, 1),
                            threads(1, 1)))
            .put(
                    "cacheable-redis",
                    new Race(
                            "Redis hit through `@Cacheable`, with defaults",
                            List.of(Contender.CACHEGUARD_ANNOTATED_DEFAULT, Contender.SPRING_ANNOTATED_REDIS),
                            Rows::hits,
                            6,
                            threads(MANY)))
            .put(
                    "cacheable-cold",
                    new Race(
                            "Cold loads through `@Cacheable`, with defaults",
                            List.of(Contender.CACHEGUARD_ANNOTATED_DEFAULT, Contender.SPRING_ANNOTATED_REDIS),
                            Rows::coldLoads,
                            6,
                            threads(MANY)))
            .put("stampede", new Stampede())
            .put("invalidation", new Invalidation())
            .put("http", new Http())
            .buildOrThrow();

    static final ImmutableMap<String, Row> UNTUNED = ImmutableMap.<String, Row>builder()
            .put(
                    "keys",
                    new Variations(
                            new Variation(
                                    "Redis hit, string keys",
                                    REMOTE,
                                    MANY,
                                    hits(KeyShape.TEXT, Access.UNIFORM, Step.READ)),
                            new Variation(
                                    "Redis hit, composite keys",
                                    REMOTE,
                                    MANY,
                                    hits(KeyShape.COMPOSITE, Access.UNIFORM, Step.READ)),
                            new Variation(
                                    "Redis hit, skewed", REMOTE, MANY, hits(KeyShape.NUMBER, Access.SKEWED, Step.READ)),
                            new Variation(
                                    "Near hit, string keys",
                                    NEAR,
                                    1,
                                    hits(KeyShape.TEXT, Access.SKEWED, Step.NEAR_READS)),
                            new Variation(
                                    "Near hit, composite keys",
                                    NEAR,
                                    1,
                                    hits(KeyShape.COMPOSITE, Access.SKEWED, Step.NEAR_READS)),
                            new Variation(
                                    "Near hit, uniform",
                                    NEAR,
                                    1,
                                    hits(KeyShape.NUMBER, Access.UNIFORM, Step.NEAR_READS))))
            .put(
                    "values",
                    new Variations(
                            new Variation(
                                    "Redis hit, 100 B", REMOTE, MANY, options -> Hits.uniform(options.pace(), 100)),
                            new Variation(
                                    "Redis hit, 10 kB on 3,355 keys",
                                    REMOTE,
                                    MANY,
                                    options -> Hits.uniform(options.pace(), 10_000)),
                            new Variation(
                                    "Redis hit, 1 MB on 33 keys",
                                    REMOTE,
                                    MANY,
                                    options -> Hits.uniform(options.pace(), 1_000_000)),
                            new Variation("Cold loads, 10 kB", AND_RECIPE, MANY, options -> new ColdLoads(1, 10_000))))
            // Redisson's local map has no bound, and would hold them all.
            .put(
                    "million",
                    new Variations(new Variation(
                            "1 million skewed keys, near cache on",
                            List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE, Contender.JETCACHE_TWO_LEVEL),
                            MANY,
                            options -> new Hits(
                                    options.pace().pick(2000, 1_000_000, 1_000_000),
                                    Options.VALUE_BYTES,
                                    KeyShape.NUMBER,
                                    Access.SKEWED,
                                    Step.READ))))
            .put(
                    "writes",
                    new Variations(new Variation(
                            "5% writes on 2 nodes, skewed, near cache on",
                            List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE, Contender.REDISSON_LOCAL),
                            MANY,
                            hits(KeyShape.NUMBER, Access.SKEWED, Step.READ_OR_WRITE))))
            .put(
                    "async",
                    new Variations(new Variation(
                            "Redis hit, 64 futures at a time",
                            List.of(Contender.CACHEGUARD_REMOTE, Contender.RECIPE, Contender.JETCACHE_REMOTE),
                            1,
                            hits(KeyShape.NUMBER, Access.UNIFORM, Step.ASYNC_READS))))
            .put(
                    "virtual-threads",
                    new Variations(new Variation(
                            "Redis hit, 1,000 virtual threads", REMOTE, () -> Crowd.virtual(1000), Rows::hits)))
            .put("nodes", new Nodes())
            .put("growth", new Growth())
            .put("entry-size", new EntrySize())
            .buildOrThrow();

    static final ImmutableBiMap<String, Row> ALL = ImmutableBiMap.<String, Row>builder()
            .putAll(TUNED)
            .putAll(UNTUNED)
            .put("guide", new Guide())
            .buildOrThrow();

    private Rows() {}

    /** Returns the rows of a name or group, and none if there is no such name. */
    static Collection<Row> named(String name) {
        return switch (name) {
            case "tuned" -> TUNED.values();
            case "untuned" -> UNTUNED.values();
            default -> Stream.ofNullable(ALL.get(name)).toList();
        };
    }

    private static Workload hits(Options options) {
        return Hits.uniform(options.pace(), options.valueBytes());
    }

    private static Function<Options, Workload> hits(KeyShape shape, Access access, Step step) {
        return options -> Hits.of(options.pace(), options.valueBytes(), shape, access, step);
    }

    private static Workload coldLoads(Options options) {
        return new ColdLoads(1, options.valueBytes());
    }
}
