package io.cacheguard.adapters.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.BackendException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one ZooKeeper session, which the server carries out in the order they were made.
 *
 * <p>They go to the client's handle directly. Curator's own calls would queue them while disconnected and replay them,
 * perhaps in another order or another session.
 */
final class Session {

    private static final byte[] NO_DATA = {};
    private static final int ANY_VERSION = -1;

    private final ZooKeeper handle;
    private final Access access;

    Session(ZooKeeper handle, Access access) {
        this.access = access;
        this.handle = handle;
    }

    /** Tells whether the session is over, so that the server deletes its nodes within one timeout, if it has not yet. */
    boolean hasEnded() {
        return !handle.getState().isAlive();
    }

    /** Creates an ephemeral sequential node, and tells whether its parent was there to take it. */
    CompletableFuture<Boolean> createSequential(String prefix) {
        return create(prefix, CreateMode.EPHEMERAL_SEQUENTIAL).thenCompose(code -> switch (code) {
            case OK, NONODE -> completedFuture(code == Code.OK);
            default -> failed(code, prefix);
        });
    }

    /** Creates the path and its missing ancestors as containers, which the server sweeps once they are left empty. */
    CompletableFuture<Void> createContainers(String path) {
        String parent = ZKPaths.getPathAndNode(path).getPath();
        return create(path, CreateMode.CONTAINER)
                .thenCompose(code -> code == Code.NONODE && !parent.equals("/")
                        ? createContainers(parent).thenCompose(made -> create(path, CreateMode.CONTAINER))
                        : completedFuture(code))
                .thenCompose(code -> switch (code) {
                    case OK, NODEEXISTS -> completedFuture(null);
                    default -> failed(code, path);
                });
    }

    /** Lists a node's children: none, if it does not exist or is another user's, who lets nobody add one either. */
    CompletableFuture<List<String>> children(String path) {
        CompletableFuture<List<String>> listed = new CompletableFuture<>();
        handle.getChildren(
                path,
                false,
                (code, at, context, children) -> settle(
                        listed,
                        code == Code.NOAUTH.intValue() ? Code.OK.intValue() : code,
                        path,
                        children == null ? List.of() : children),
                null);
        return listed;
    }

    /** Deletes a node, if it exists. */
    CompletableFuture<Void> delete(String path) {
        CompletableFuture<Void> deleted = new CompletableFuture<>();
        handle.delete(path, ANY_VERSION, (code, at, context) -> settle(deleted, code, path, null), null);
        return deleted;
    }

    /** Lets the server catch up with the ensemble's leader, and so with what this session did through another server. */
    CompletableFuture<Void> sync() {
        CompletableFuture<Void> synced = new CompletableFuture<>();
        handle.sync("/", (code, at, context) -> settle(synced, code, "/", null), null);
        return synced;
    }

    private CompletableFuture<Code> create(String path, CreateMode mode) {
        CompletableFuture<Code> answered = new CompletableFuture<>();
        handle.create(
                path,
                NO_DATA,
                access.aclOf(path),
                mode,
                (code, at, context, name) -> answered.complete(Code.get(code)),
                null);
        return answered;
    }

    private static <T> void settle(CompletableFuture<T> request, int result, String path, @Nullable T value) {
        Code code = Code.get(result);
        if (code == Code.OK || code == Code.NONODE) {
            request.complete(value);
        } else {
            request.completeExceptionally(failure(code, path));
        }
    }

    private static <T> CompletableFuture<T> failed(Code code, String path) {
        return failedFuture(failure(code, path));
    }

    private static BackendException failure(Code code, String path) {
        return new BackendException("A ZooKeeper request failed", KeeperException.create(code, path));
    }
}
