package io.cacheguard.adapters.zookeeper;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Locks on ZooKeeper's ephemeral sequential nodes. A lock lasts as long as the session, and counts as lost as soon as
 * the connection breaks. At rest, a namespace has at most 257 nodes, however many names were locked.
 */
public final class ZooKeeperLocks implements LockProvider {

    /** How many names may be tried or held at once. It also bounds the client's queue, which has no limit of its own. */
    static final int MAX_NAMES = 16_384;

    private static final Duration SHORTEST_HOLD_TIME = Duration.ofMillis(100);
    private static final Duration LONGEST_HOLD_TIME = Duration.ofDays(1);
    private static final int START_LIMIT_SECONDS = 4;

    private final String id = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    private final AtomicLong tries = new AtomicLong();
    private final Semaphore room = new Semaphore(MAX_NAMES);
    private final Set<Contender> contenders = ConcurrentHashMap.newKeySet();
    private final String connectString;
    private final String root;
    private final Connection connection;

    private ZooKeeperLocks(String connectString, String namespace, Duration holdTime, Access access) {
        this.connectString = connectString;
        this.root = LockPath.root(namespace);
        this.connection =
                new Connection(connectString, holdTime, access, () -> contenders.forEach(Contender::disconnected));
    }

    /**
     * Connects, waiting at most 4 s. If ZooKeeper is out of reach, now or later, tries fail at once until it is back.
     *
     * @param connectString the servers, as in {@code zk1:2181,zk2:2181}, and optionally a chroot path that exists
     * @param namespace what the nodes of one application share
     * @param holdTime the session timeout to ask for. By default a server grants 2 to 20 of its ticks, and frees a dead
     *     node's locks up to one tick after that.
     * @throws IllegalArgumentException if a setting is malformed
     */
    public static ZooKeeperLocks connect(String connectString, String namespace, Duration holdTime) {
        return connect(connectString, namespace, holdTime, Access.OPEN);
    }

    /**
     * Like {@link #connect(String, String, Duration)}, signed in with ZooKeeper's {@code digest} scheme. Only clients with
     * the same user and password can see, add or delete the namespace's locks.
     */
    public static ZooKeeperLocks connect(
            String connectString, String namespace, Duration holdTime, String username, String password) {
        return connect(connectString, namespace, holdTime, Access.digest(username, password));
    }

    private static ZooKeeperLocks connect(String connectString, String namespace, Duration holdTime, Access access) {
        if (holdTime.compareTo(SHORTEST_HOLD_TIME) < 0 || holdTime.compareTo(LONGEST_HOLD_TIME) > 0) {
            throw new IllegalArgumentException("holdTime must be between 100 ms and a day, but is " + holdTime);
        }
        ZooKeeperLocks locks =
                new ZooKeeperLocks(connectString.strip(), Settings.name("namespace", namespace), holdTime, access);
        locks.connection
                .open()
                .thenCompose(connected -> locks.warmUp())
                .orTimeout(START_LIMIT_SECONDS, SECONDS)
                .exceptionally(outOfReach -> null)
                .join();
        return locks;
    }

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        Session session = connection.session().orElse(null);
        if (session == null) {
            return failedFuture(new BackendException("Not connected to ZooKeeper at " + connectString));
        }
        if (!room.tryAcquire(names.size())) {
            return failedFuture(new BackendException("More than " + MAX_NAMES + " ZooKeeper locks are wanted at once"));
        }
        Map<String, HeldLock> granted = new ConcurrentHashMap<>();
        CompletableFuture<?>[] outcomes =
                names.stream().map(name -> contend(session, name, granted)).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(outcomes).thenApply(all -> granted).whenComplete((locks, failure) -> {
            if (failure != null) {
                granted.values().forEach(HeldLock::release);
            }
        });
    }

    @Override
    public void close() {
        connection.close();
    }

    private CompletableFuture<Void> contend(Session session, String name, Map<String, HeldLock> granted) {
        String owner = id + "-" + tries.incrementAndGet();
        Contender contender = new Contender(session, LockPath.of(root, name), owner, this::forget);
        // Listed before its first request, so that it hears of any break that comes after that.
        contenders.add(contender);
        return contender.contend().thenAccept(won -> {
            if (won) {
                granted.put(name, contender);
            }
        });
    }

    private void forget(Contender contender) {
        contenders.remove(contender);
        room.release();
    }

    /** Loads the classes and creates the ancestors that the first real try would otherwise wait for. */
    private CompletionStage<Void> warmUp() {
        return tryLock(List.of(id))
                .thenCompose(locks -> CompletableFuture.allOf(locks.values().stream()
                        .map(lock -> lock.release().toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new)));
    }
}
