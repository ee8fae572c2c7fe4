package io.cacheguard.adapters.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One try for one name and, if it wins, the lock. It joins the name's line with a node, and wins if that is the first.
 *
 * <p>The node ahead may be that of another loser on its way out. So a loser looks again after it has left, and the last
 * one out, who finds the line empty, starts over: whoever is told "taken" has left someone behind who holds or will try.
 */
final class Contender implements HeldLock {

    private static final int MAX_ROUNDS = 8;
    private static final Executor A_MOMENT_LATER = delayedExecutor(100, MILLISECONDS, Runnable::run);

    private final Session session;
    private final LockPath path;
    private final String owner;
    private final Consumer<Contender> whenGone;
    private final AtomicBoolean leaving = new AtomicBoolean();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final CompletableFuture<Void> lost = new CompletableFuture<>();
    private volatile @Nullable String heldNode;

    /**
     * Prepares a try.
     *
     * @param owner unique to this contender, which can thus find its node even if the reply that named it was lost
     * @param whenGone told once the contender has no node, or only one that ends with its session
     */
    Contender(Session session, LockPath path, String owner, Consumer<Contender> whenGone) {
        this.session = session;
        this.path = path;
        this.owner = owner;
        this.whenGone = whenGone;
    }

    /** Tells whether the lock was won. Unless it was, the contender cleans up by itself. */
    CompletableFuture<Boolean> contend() {
        return round(1).whenComplete((won, failure) -> {
            if (failure != null) {
                release();
            } else if (won) {
                var _ = lost.thenRun(this::release);
            } else {
                whenGone.accept(this);
            }
        });
    }

    /** Gives the lock up because the connection has broken: the session may expire unnoticed from now on. */
    void disconnected() {
        if (!leaving.get()) {
            lost.complete(null);
        }
    }

    @Override
    public CompletionStage<Void> release() {
        if (leaving.compareAndSet(false, true)) {
            leave();
        }
        return released;
    }

    @Override
    public CompletionStage<Void> lost() {
        return lost;
    }

    private CompletableFuture<Boolean> round(int round) {
        if (lost.isDone()) {
            return failedFuture(new BackendException("The connection to ZooKeeper broke during a try"));
        }
        if (round > MAX_ROUNDS) {
            return failedFuture(new BackendException("A lock under " + path.bucket() + " keeps changing hands"));
        }
        CompletableFuture<Boolean> joined = session.createSequential(path.prefix(owner));
        CompletableFuture<List<String>> line = session.children(path.bucket());
        return joined.thenCompose(bucketExists -> bucketExists
                ? line.thenCompose(children -> winOrLeave(children, round))
                : session.createContainers(path.bucket()).thenCompose(made -> round(round + 1)));
    }

    private CompletableFuture<Boolean> winOrLeave(List<String> children, int round) {
        String node = path.find(owner, children)
                .orElseThrow(() -> new BackendException("A new node has vanished from " + path.bucket()));
        if (path.first(children).orElseThrow().equals(node)) {
            heldNode = node;
            return completedFuture(true);
        }
        return session.delete(node)
                .thenCombine(session.children(path.bucket()), (left, rest) -> path.first(rest))
                .thenCompose(first -> first.isPresent() ? completedFuture(false) : round(round + 1));
    }

    /** Keeps at it while the session lives, which would keep the node, and so the lock, alive for ever. */
    private void leave() {
        var _ = deleteNode().whenComplete((deleted, failure) -> {
            if (failure == null || session.hasEnded()) {
                whenGone.accept(this);
            } else {
                A_MOMENT_LATER.execute(this::leave);
            }
            if (failure == null) {
                released.complete(null);
            } else {
                released.completeExceptionally(failure);
            }
        });
    }

    private CompletableFuture<Void> deleteNode() {
        String known = heldNode;
        if (known != null) {
            return session.delete(known);
        }
        return session.sync()
                .thenCombine(session.children(path.bucket()), (synced, children) -> path.find(owner, children))
                .thenCompose(node -> node.map(session::delete).orElseGet(() -> completedFuture(null)));
    }
}
