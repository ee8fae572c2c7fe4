package io.cacheguard.adapters.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.api.async.RedisKeyAsyncCommands;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** One run of {@link Link#findKeys} on Lettuce. */
final class LettuceKeySearch {

    private final byte[] pattern;
    private final int batch;
    private final Function<List<byte[]>, CompletionStage<?>> each;

    LettuceKeySearch(byte[] pattern, int batch, Function<List<byte[]>, CompletionStage<?>> each) {
        this.pattern = pattern;
        this.batch = batch;
        this.each = each;
    }

    CompletionStage<Void> run(LettuceClient.Connection connection) {
        if (!(connection.handle() instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster)) {
            return search(connection.commands());
        }
        CompletionStage<Void> last = completedFuture(null);
        for (RedisClusterNode node : cluster.getPartitions()) {
            // Lettuce's own search would also ask a dead master whose slots a replica has taken over.
            if (node.getRole().isUpstream() && !node.hasNoSlots()) {
                last = last.thenCompose(_ -> cluster.getConnectionAsync(node.getNodeId()))
                        .thenCompose(master -> search(master.async()));
            }
        }
        return last;
    }

    @SuppressWarnings("deprecation") // The replacement of keysLegacy takes only patterns that are text.
    private CompletionStage<Void> search(RedisKeyAsyncCommands<byte[], byte[]> master) {
        return batch == 0 ? master.keysLegacy(pattern).thenCompose(this::pass) : scan(master, ScanCursor.INITIAL);
    }

    private CompletionStage<Void> scan(RedisKeyAsyncCommands<byte[], byte[]> master, ScanCursor from) {
        return master.scan(from, ScanArgs.Builder.matches(pattern).limit(batch))
                .thenCompose(page -> pass(page.getKeys())
                        .thenCompose(_ -> page.isFinished() ? completedFuture(null) : scan(master, page)));
    }

    private CompletionStage<Void> pass(List<byte[]> keys) {
        return keys.isEmpty() ? completedFuture(null) : each.apply(keys).thenAccept(_ -> {});
    }
}
