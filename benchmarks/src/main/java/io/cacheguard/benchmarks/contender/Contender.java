package io.cacheguard.benchmarks.contender;

import java.util.Locale;
import java.util.function.Function;

/** A way to put a cache in front of an origin. */
public enum Contender {
    CACHEGUARD_DEFAULT("CacheGuard", CacheGuardNode::withDefaults),
    CACHEGUARD_MUTABLE("CacheGuard, mutable value", CacheGuardNode::withMutableValues),
    CACHEGUARD_REMOTE("CacheGuard, near cache off", CacheGuardNode::withoutNearCache),
    CACHEGUARD_REDISSON("CacheGuard, Redisson lock", CacheGuardNode::onRedisson),
    CACHEGUARD_ZOOKEEPER("CacheGuard, ZooKeeper lock", CacheGuardNode::onZooKeeper),
    CACHEGUARD_ANNOTATED_DEFAULT("CacheGuard, `@Cacheable`, defaults (no near copies)", AnnotatedNode::guarded),
    CACHEGUARD_ANNOTATED_NEAR("CacheGuard, `@Cacheable`, `near-size` set", AnnotatedNode::guardedNear),
    CACHEGUARD_ANNOTATED_MUTABLE(
            "CacheGuard, `@Cacheable`, `near-size` set, mutable value", AnnotatedNode::guardedNearMutable),
    RECIPE("The recipe on Lettuce", RecipeNode::new),
    SPRING_DEFAULT("Spring RedisCacheManager", SpringNode::withDefaultWriter),
    SPRING_LOCKING("Spring RedisCacheManager, locking writer", SpringNode::withLockingWriter),
    SPRING_ANNOTATED_REDIS("Spring RedisCacheManager, `@Cacheable`", AnnotatedNode::onRedis),
    SPRING_ANNOTATED_CAFFEINE("Spring CaffeineCacheManager, `@Cacheable`", AnnotatedNode::onCaffeine),
    JETCACHE_REMOTE("JetCache remote, Kryo", JetCacheNode::remote),
    JETCACHE_TWO_LEVEL("JetCache two-level", JetCacheNode::twoLevel),
    REDISSON_LOCK("Redisson RLock, second check", RedissonNode::new),
    REDISSON_LOCAL("Redisson RLocalCachedMap", RedissonLocalNode::new),
    CURATOR_LOCK("Curator InterProcessMutex, second check", CuratorNode::new),
    CAFFEINE("Bare Caffeine, no Redis", CaffeineNode::new),
    CONSTANT("A constant reply", setup -> setup::load);

    private final String title;

    @SuppressWarnings("ImmutableEnumChecker") // Constructors have no state.
    private final Function<Setup, Node> start;

    Contender(String title, Function<Setup, Node> start) {
        this.title = title;
        this.start = start;
    }

    public String title() {
        return title;
    }

    /** Returns its name on the command line. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean isCacheGuard() {
        return name().startsWith("CACHEGUARD");
    }

    /** Tells whether it competes with CacheGuard. Those that share nothing between nodes do not. */
    public boolean isPeer() {
        return !isCacheGuard() && !name().endsWith("CAFFEINE") && this != CONSTANT;
    }

    public Node start(Setup setup) {
        return start.apply(setup);
    }
}
