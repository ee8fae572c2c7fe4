package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.Settings;
import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.NodeStatus;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Transactions;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One node's caches, which share a store and a lock provider. Make one per application and keep it.
 *
 * <pre>{@code
 * CacheGuards guards = CacheGuards.builder(new LocalStore(), new LocalLocks()).build();
 * CacheGuard<Long, Shop> shops = guards.define("shops", Long.class, Shop.class)
 *         .ttl(Duration.ofMinutes(30))
 *         .build(repository::findById);
 * }</pre>
 */
public final class CacheGuards implements AutoCloseable {

    /** How long a call waits for the store or the lock before it goes on without, unless the builder is told otherwise. */
    public static final Duration DEFAULT_BACKEND_TIMEOUT = Duration.ofMillis(600);

    /** How long a node trusts its copies without hearing from the store, unless the builder is told otherwise. */
    public static final Duration DEFAULT_LEASE = Duration.ofSeconds(1);

    private static final int MAX_CACHES = 10_000;

    private final Node node;
    private final ValueCodecs codecs;
    private final KeyScope keyScope;
    private final Optional<SharedCaches> shared;
    private final List<CacheCustomizer> customizers;
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final List<CacheAdmin> caches = new CopyOnWriteArrayList<>();

    private final List<CompletableFuture<Void>> warmUps = new CopyOnWriteArrayList<>();

    private CacheGuards(Node node, Builder settings) {
        this.node = node;
        this.codecs = settings.codecs;
        this.keyScope = settings.keyScope;
        this.customizers = List.copyOf(settings.customizers);
        this.shared = node.sharedStore.map(store -> new SharedCaches(this, node, store));
    }

    /** Starts on the given adapters. They stay the caller's, to be closed after the guards. */
    public static Builder builder(CacheStore store, LockProvider locks) {
        return new Builder(store, locks);
    }

    /**
     * Tells a loader whether a key that it is loading may have been written within its cache's {@linkplain
     * CacheDefinition#replicaLag replica lag}, so that it can read the primary. False outside a loader.
     */
    public static boolean justWritten() {
        return Caller.loadingJustWritten();
    }

    /** Begins to define a cache. Nodes that define the same name share its entries. */
    public <K, V> CacheDefinition<K, V> define(String name, Class<K> keyType, Class<V> valueType) {
        return definition(name, keyType, valueType);
    }

    /** Begins to define a cache of generic values, such as {@code new ValueType<List<Shop>>() {}}. */
    public <K, V> CacheDefinition<K, V> define(String name, Class<K> keyType, ValueType<V> valueType) {
        return definition(name, keyType, valueType.type());
    }

    /** Returns the caches whose entries other programs share, if the store can hold such entries. */
    public Optional<SharedCaches> shared() {
        return shared;
    }

    /** Returns an operator's access to each cache, in the order of their definition. */
    public List<CacheAdmin> caches() {
        return List.copyOf(caches);
    }

    /** Describes this node and the others, without asking any backend. */
    public NodeStatus status() {
        return node.coherence.status();
    }

    /** Returns the node's background threads, for going on after a stage that may end on an I/O thread. */
    public Executor executor() {
        return node.background.threads();
    }

    /** Returns the scope of the caches that name no other. */
    public KeyScope keyScope() {
        return keyScope;
    }

    /** Completes when every cache defined so far has warmed its pinned keys, or has failed to and logged why. */
    public CompletableFuture<Void> warmedUp() {
        return CompletableFuture.allOf(warmUps.toArray(CompletableFuture<?>[]::new));
    }

    /**
     * Ends every wait, releases every lock, leaves the roster and stops this node's threads. Running loaders finish and their callers get
     * the result; all other reads, now and later, throw a {@link WaitAbortedException}. Closing twice is harmless.
     */
    @Override
    public void close() {
        node.close();
    }

    ValueCodecs codecs() {
        return codecs;
    }

    List<CacheCustomizer> customizers() {
        return customizers;
    }

    private <K, V> CacheDefinition<K, V> definition(String name, Class<K> keyType, Type valueType) {
        CacheDefinition<K, V> definition = new CacheDefinition<>(this, name, keyType, valueType);
        customizers.forEach(customizer -> customizer.defaults(definition));
        return definition;
    }

    void reserve(String name) {
        checkArgument(names.size() < MAX_CACHES, "Cache '%s' is one too many: a node may have %s", name, MAX_CACHES);
        if (!names.add(name)) {
            throw new IllegalArgumentException("A cache named '%s' is already defined".formatted(name));
        }
    }

    void list(CacheAdmin cache) {
        caches.add(cache);
        node.events.publish(new CacheEvent.Defined(cache.name()));
    }

    <K, V> CacheGuard<K, V> register(CacheSpec<K, V> spec) {
        reserve(spec.name());
        Guard<K, V> guard = new Guard<>(node, spec);
        list(new Admin<>(guard));
        spec.origin().writeSources().forEach(source -> node.cancelOnClose(source.reportTo(guard)));
        spec.pinning()
                .ifPresent(pinning ->
                        warmUps.add(new Pins<>(guard, pinning).start().toCompletableFuture()));
        return guard;
    }

    /** The settings that all of a node's caches share. */
    public static final class Builder {

        private final CacheStore store;
        private final LockProvider locks;
        private final List<CacheListener> listeners = new ArrayList<>();
        private final List<CacheCustomizer> customizers = new ArrayList<>();
        private KeyScope keyScope = KeyScope.NONE;
        private LoadObserver observer = LoadObserver.NONE;
        private ValueCodecs codecs = new FieldCodecs();
        private Transactions transactions = Transactions.NONE;
        private Duration backendTimeout = DEFAULT_BACKEND_TIMEOUT;
        private Optional<Outbox> outbox = Optional.empty();
        private Duration lease = DEFAULT_LEASE;
        private UnaryOperator<Runnable> context = Background.NO_CONTEXT;
        private Function<UnaryOperator<Runnable>, Background> background = Background::pool;
        private Supplier<Time> time = Time::system;

        private Builder(CacheStore store, LockProvider locks) {
            this.store = requireNonNull(store, "store");
            this.locks = requireNonNull(locks, "locks");
        }

        /** Replaces {@link FieldCodecs} as the format of values. */
        public Builder codecs(ValueCodecs codecs) {
            this.codecs = requireNonNull(codecs, "codecs");
            return this;
        }

        /** Makes the guards aware of their callers' transactions. */
        public Builder transactions(Transactions transactions) {
            this.transactions = requireNonNull(transactions, "transactions");
            return this;
        }

        /** Keeps invalidations in the origin's database, so that they outlive a writer that crashes or is cut off. */
        public Builder outbox(Outbox outbox) {
            this.outbox = Optional.of(outbox);
            return this;
        }

        /** Sets the longest that a dead node delays writers. It must be the same on every node. */
        public Builder lease(Duration lease) {
            checkArgument(
                    lease.compareTo(Duration.ofMillis(100)) >= 0 && lease.compareTo(Duration.ofMinutes(1)) <= 0,
                    "lease must be between 100 ms and 1 minute, but is %s",
                    lease);
            this.lease = lease;
            return this;
        }

        /**
         * Carries a caller's context, such as its tenant and trace, to the background loads that it causes. The function is
         * called on the caller's thread, and what it returns may be run several times on others.
         */
        public Builder context(UnaryOperator<Runnable> context) {
            this.context = requireNonNull(context, "context");
            return this;
        }

        /** Replaces the node's bounded pool for asynchronous reads, refreshes and scans. The executor stays the caller's. */
        public Builder executor(Executor executor) {
            requireNonNull(executor, "executor");
            this.background = given -> new Background(executor, given, () -> {});
            return this;
        }

        /** Puts the caller's scope, such as its tenant, into every key. Background loads need it in their {@link #context}. */
        public Builder keyScope(KeyScope keyScope) {
            this.keyScope = requireNonNull(keyScope, "keyScope");
            return this;
        }

        /** Adds a customizer of all caches. Of two that set the same, the later wins. */
        public Builder customizer(CacheCustomizer customizer) {
            customizers.add(requireNonNull(customizer, "customizer"));
            return this;
        }

        /** Surrounds each call of a loader. */
        public Builder observer(LoadObserver observer) {
            this.observer = requireNonNull(observer, "observer");
            return this;
        }

        /** Adds a listener for the events of all caches. */
        public Builder listener(CacheListener listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return this;
        }

        /** Sets how long a call waits for the store or the lock before it goes on without. */
        public Builder backendTimeout(Duration timeout) {
            this.backendTimeout = Settings.duration("backendTimeout", timeout);
            return this;
        }

        /** Replaces the system's clock and the node's timer thread, as with a fake clock in tests. */
        public Builder time(Ticker ticker, Scheduler scheduler) {
            Time given = Time.given(requireNonNull(ticker, "ticker"), requireNonNull(scheduler, "scheduler"));
            this.time = () -> given;
            return this;
        }

        public CacheGuards build() {
            Node.Parts parts = new Node.Parts(store, locks, transactions, outbox, backendTimeout, lease, observer);
            return new CacheGuards(new Node(parts, time.get(), background.apply(context), new Events(listeners)), this);
        }
    }
}
