package io.cacheguard.adapters.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.KeyListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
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

    private CompletionStage<Void> search(RedisClusterAsyncCommands<byte[], byte[]> master) {
        return batch == 0 ? keys(master).thenCompose(this::pass) : scan(master, ScanCursor.INITIAL);
    }

    /** Lettuce 6 and 7 have no method in common for a {@code KEYS} whose pattern is not text. */
    private CompletionStage<List<byte[]>> keys(RedisClusterAsyncCommands<byte[], byte[]> master) {
        ByteArrayCodec bytes = ByteArrayCodec.INSTANCE;
        return master.dispatch(CommandType.KEYS, new KeyListOutput<>(bytes), new CommandArgs<>(bytes).add(pattern));
    }

    private CompletionStage<Void> scan(RedisClusterAsyncCommands<byte[], byte[]> master, ScanCursor from) {
        return master.scan(from, ScanArgs.Builder.matches(pattern).limit(batch))
                .thenCompose(page -> pass(page.getKeys())
                        .thenCompose(_ -> page.isFinished() ? completedFuture(null) : scan(master, page)));
    }

    private CompletionStage<Void> pass(List<byte[]> keys) {
        return keys.isEmpty() ? completedFuture(null) : each.apply(keys).thenAccept(_ -> {});
    }
}
