package io.cacheguard.benchmarks.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.SetArgs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What people write by hand: GET; SET NX, or sleep and retry; check again; load; SET; DEL. */
final class RecipeNode extends LettuceNode {

    private static final long RETRY_MILLIS = 50;
    private static final Duration HOLD_TIME = Duration.ofSeconds(10);

    RecipeNode(Setup setup) {
        super(setup);
    }

    @Override
    @Nullable
    Shop underLock(Object key) throws InterruptedException {
        byte[] lock = (setup.name() + ":lock:" + key).getBytes(UTF_8);
        if (redis.set(lock, new byte[] {'1'}, SetArgs.Builder.nx().px(HOLD_TIME)) == null) {
            Thread.sleep(RETRY_MILLIS);
            return null;
        }
        try {
            return checkAgainOrLoad(key);
        } finally {
            redis.del(lock);
        }
    }
}
