package io.cacheguard.benchmarks.contender;

import java.util.function.Function;

/** A way to put Redis in front of an origin. */
public enum Contender {
    CACHEGUARD("CacheGuard, setnx lock", CacheGuardNode::new),
    RECIPE("The recipe on Lettuce", RecipeNode::new),
    SPRING("Spring RedisCacheManager", SpringNode::withDefaultWriter),
    SPRING_LOCKING("Spring RedisCacheManager, locking writer", SpringNode::withLockingWriter),
    JETCACHE("JetCache remote, Kryo", JetCacheNode::new),
    REDISSON("Redisson RLock, second check", RedissonNode::new);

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

    public Node start(Setup setup) {
        return start.apply(setup);
    }
}
