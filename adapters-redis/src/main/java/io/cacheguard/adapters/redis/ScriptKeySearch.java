package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.BackendException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisClusterNode;

/**
 * One run of {@link Link#findKeys} by a script, which reaches each master through a key in one of its slots. The searches of
 * the libraries will not do: Redisson's asks replicas, and both turn keys or patterns into text on the way.
 */
final class ScriptKeySearch {

    private static final Script SCAN = Script.load("server", "scan");
    private static final String START = "0";

    private final Link link;
    private final KeyLayout layout;
    private final byte[] pattern;
    private final int batch;
    private final Function<List<byte[]>, CompletionStage<?>> each;
    private final Set<String> serversSeen = ConcurrentHashMap.newKeySet();

    ScriptKeySearch(
            Link link, KeyLayout layout, byte[] pattern, int batch, Function<List<byte[]>, CompletionStage<?>> each) {
        this.link = link;
        this.layout = layout;
        this.pattern = pattern;
        this.batch = batch;
        this.each = each;
    }

    CompletionStage<Void> onOneServer() {
        return scan(layout.unused("a"), START, null);
    }

    CompletionStage<Void> onCluster(Iterable<RedisClusterNode> nodes) {
        CompletionStage<Void> last = completedFuture(null);
        for (RedisClusterNode node : nodes) {
            if (node.isMaster() && !node.getSlotRange().getSlots().isEmpty()) {
                last = last.thenCompose(_ -> scan(keyOn(node), START, null));
            }
        }
        return last;
    }

    /** The slot is random, so that one that is being moved does not fail every search. */
    private byte[] keyOn(RedisClusterNode master) {
        return Stream.generate(() ->
                        layout.unused(Long.toString(ThreadLocalRandom.current().nextLong())))
                .filter(key -> master.servesSlot(ClusterSlotHashUtil.calculateSlot(key)))
                .findFirst()
                .orElseThrow();
    }

    /** @param server the id of the server that gave the cursor */
    private CompletionStage<Void> scan(byte[] route, String cursor, @Nullable String server) {
        return SCAN.call()
                .key(route)
                .arg(pattern)
                .arg(cursor)
                .arg(batch)
                .sendOn(link)
                .thenCompose(reply -> {
                    String answering = new String((byte[]) reply.get(0), US_ASCII);
                    if (server == null ? !serversSeen.add(answering) : !server.equals(answering)) {
                        throw new BackendException(
                                "A master was replaced or a slot was moved during a search for keys");
                    }
                    String next = new String((byte[]) reply.get(1), US_ASCII);
                    List<byte[]> keys = ((List<?>) reply.get(2))
                            .stream().map(byte[].class::cast).toList();
                    CompletionStage<?> passed = keys.isEmpty() ? completedFuture(null) : each.apply(keys);
                    return passed.thenCompose(
                            _ -> next.equals(START) ? completedFuture(null) : scan(route, next, answering));
                });
    }
}
