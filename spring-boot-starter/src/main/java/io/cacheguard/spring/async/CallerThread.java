package io.cacheguard.spring.async;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/**
 * Where an asynchronous call goes on. Only its caller's own thread has all of the caller's context, so that is used as long as it
 * takes no more than a round trip to Redis. Otherwise the call gets new threads, which inherit from the caller and never from
 * whoever ended its wait.
 */
public final class CallerThread implements Executor {

    /** New threads that inherit nothing. */
    public static final Executor NOBODYS =
            task -> Thread.ofVirtual().inheritInheritableThreadLocals(false).start(task);

    /** By name, since the application need not have them. */
    private static final Set<String> EVENT_LOOPS =
            Set.of("reactor.core.scheduler.NonBlocking", "io.netty.util.concurrent.FastThreadLocalThread");

    private static final ClassValue<Boolean> IS_EVENT_LOOP = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return EVENT_LOOPS.contains(type.getName())
                    || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                            .anyMatch(this::get);
        }
    };

    private static final ScopedValue<Runnable> TASK = ScopedValue.newInstance();

    private final @Nullable Thread usable;
    private final Runnable inContext;

    /** A thread inherits when it is made, so each makes the next before it runs a task. */
    private CompletableFuture<Heir> next = completedFuture(new Heir());

    /**
     * Takes the context of this thread.
     *
     * @param decorator carries the context to other threads, so that the caller's is not needed
     * @param blocksAnyway whether Spring itself would wait for Redis on this thread
     */
    public CallerThread(@Nullable TaskDecorator decorator, boolean blocksAnyway) {
        Runnable dueTask = () -> TASK.get().run();
        this.usable = blocksAnyway || (decorator == null && !isEventLoop()) ? Thread.currentThread() : null;
        this.inContext = decorator == null ? dueTask : decorated(dueTask, decorator);
    }

    /** A decorator may need a context that this caller does not have, such as a web request. */
    private static Runnable decorated(Runnable task, TaskDecorator decorator) {
        try {
            return decorator.decorate(task);
        } catch (RuntimeException _) {
            return task;
        }
    }

    public static boolean isEventLoop() {
        return IS_EVENT_LOOP.get(Thread.currentThread().getClass());
    }

    /** Tells whether this is the caller's thread, and may wait for Redis. */
    public boolean isUsable() {
        return Thread.currentThread().equals(usable);
    }

    /** Runs the task on a new thread in the caller's context. If the decorator does not run it, it runs without. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Starting a thread does not fail.
    public synchronized void execute(Runnable task) {
        CompletableFuture<Heir> after = new CompletableFuture<>();
        next.thenAccept(heir -> heir.start(() -> {
            after.complete(new Heir());
            AtomicBoolean ran = new AtomicBoolean();
            Runnable once = () -> {
                if (!ran.getAndSet(true)) {
                    task.run();
                }
            };
            try {
                ScopedValue.where(TASK, once).run(inContext);
            } finally {
                once.run();
            }
        }));
        next = after;
    }

    private static final class Heir {
        private Runnable task = () -> {};
        private final Thread thread = Thread.ofVirtual().unstarted(() -> task.run());

        void start(Runnable given) {
            task = given;
            thread.start();
        }
    }
}
