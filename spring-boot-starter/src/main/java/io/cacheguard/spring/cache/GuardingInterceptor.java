package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.SharedChange;
import io.cacheguard.spring.async.ReactiveStarts;
import io.cacheguard.spring.codec.SpringKeys;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.core.MethodClassKey;

/** Spring's interceptor, with a {@link Call} around each of its runs. It evaluates no annotation differently. */
@SuppressWarnings("serial") // Spring's interceptor is Serializable; this one never is serialized.
final class GuardingInterceptor extends CacheInterceptor {

    /** An expression that names a class, a bean or the target can read the thread's context. */
    private static final Pattern REACHES_OUT = Pattern.compile("T\\s*\\(|@|\\bnew\\b|\\btarget\\b");

    private final GuardedCaches caches;
    private final ReactiveStarts reactiveStarts;
    private final Map<MethodClassKey, Returned> returns = new ConcurrentHashMap<>();

    /** Takes the settings of the interceptor that it replaces. */
    GuardingInterceptor(CacheInterceptor springs, GuardedCaches caches, ReactiveStarts reactiveStarts) {
        this.caches = caches;
        this.reactiveStarts = reactiveStarts;
        setCacheOperationSource(springs.getCacheOperationSource());
        configure(springs::getErrorHandler, springs::getKeyGenerator, springs::getCacheResolver, null);
    }

    @Override
    protected @Nullable Object execute(
            CacheOperationInvoker invoker, Object target, Method method, @Nullable Object[] args) {
        Returned returned = returns.computeIfAbsent(
                new MethodClassKey(method, target.getClass()),
                _ -> Returned.by(method, AopProxyUtils.ultimateTargetClass(target)));
        AnnotatedCall call = new AnnotatedCall(caches, method, returned, this::getErrorHandler);
        Function<CacheOperationInvoker, @Nullable Object> springs =
                guarded -> call.within(() -> super.execute(guarded, target, method, args));
        return switch (returned.kind()) {
            case VALUE, OPTIONAL -> call.run(springs, invoker);
            case FUTURE -> new FutureCall(call).run(springs, invoker);
            case SINGLE, MANY -> new PublisherCall(call, reactiveStarts).run(springs, invoker);
        };
    }

    @Override
    protected CacheOperationContext getOperationContext(
            CacheOperation operation, Method method, @Nullable Object[] args, Object target, Class<?> targetClass) {
        AnnotatedCall call = (AnnotatedCall) requireNonNull(Call.current());
        Operation context =
                new Operation(getCacheOperationMetadata(operation, method, targetClass), args, target, call);
        call.add(context);
        return context;
    }

    private static boolean reachesOut(String expression) {
        return REACHES_OUT.matcher(expression).find() && !expression.contains("#result");
    }

    /** One annotation in one call. */
    final class Operation extends CacheOperationContext {
        final List<View> views = new ArrayList<>(1);
        private final CacheOperationMetadata metadata;
        private final @Nullable Object[] args;
        private final AnnotatedCall call;
        private volatile boolean pinned;
        private volatile List<Object> pinnedArguments = List.of();
        private volatile @Nullable Boolean pinnedCondition;
        private volatile @Nullable Object pinnedKey;

        @SuppressWarnings("this-escape") // The superclass is complete.
        Operation(CacheOperationMetadata metadata, @Nullable Object[] args, Object target, AnnotatedCall call) {
            super(metadata, args, target);
            this.metadata = metadata;
            this.args = args;
            this.call = call;
            super.getCaches().forEach(cache -> views.add(new View(call, cache, getOperation())));
        }

        @Override
        protected Collection<? extends Cache> getCaches() {
            return call.isGuarded() ? views : super.getCaches();
        }

        /** Spring takes a value that came from the cache after all for the method's result. It is not to be put again. */
        @Override
        protected boolean canPutToCache(@Nullable Object value) {
            return !call.wasServed() && super.canPutToCache(value);
        }

        @Override
        protected boolean isConditionPassing(@Nullable Object result) {
            Boolean early = pinnedCondition;
            return (early != null && argumentsAreAsPinned()) ? early : super.isConditionPassing(result);
        }

        @Override
        protected @Nullable Object getGeneratedKey() {
            if (!pinned) {
                return super.getGeneratedKey();
            }
            return (pinnedKey != null && argumentsAreAsPinned()) ? pinnedKey : null;
        }

        /**
         * Evaluates now what may depend on the caller's thread, since Spring would do it on the one that ends the result. If the
         * method changes its arguments, as by giving an entity its id, Spring's later evaluation counts instead.
         */
        void pinToThisThread() {
            CacheOperation operation = getOperation();
            if (operation instanceof CacheableOperation
                    || (operation instanceof CacheEvictOperation evict && evict.isBeforeInvocation())) {
                return;
            }
            pinned = true;
            try {
                views.forEach(view -> view.pin(null));
                if (reachesOut(operation.getCondition())) {
                    pinnedArguments = SpringKeys.state(args);
                    pinnedCondition = trial().isConditionPassing(null);
                }
                if (!operation.getKey().contains("#result")) {
                    Object key = operation instanceof CacheEvictOperation evict && evict.isCacheWide()
                            ? "*"
                            : generateKey(null);
                    boolean ownGenerator = !operation.getKeyGenerator().isEmpty()
                            || getKeyGenerator().getClass() != SimpleKeyGenerator.class;
                    if (operation.getKey().isEmpty() ? ownGenerator : reachesOut(operation.getKey())) {
                        pinnedArguments = SpringKeys.state(args);
                        pinnedKey = key;
                    }
                    views.forEach(view -> view.pin(key));
                }
            } catch (RuntimeException _) {
                // Spring evaluates it again, and reports it if it fails then too.
            }
        }

        /** Tells whether this thread would read the same keys as the caller's did. That one may have taken on another tenant since. */
        boolean readsAlikeHere() {
            try {
                List<View> here = call.thread().isUsable() && call.returned.adapter() != null ? trial().views : views;
                return IntStream.range(0, views.size())
                        .allMatch(i -> views.get(i).readsAlike(here.get(i)));
            } catch (RuntimeException _) {
                return false;
            }
        }

        private boolean argumentsAreAsPinned() {
            return SpringKeys.state(args).equals(pinnedArguments);
        }

        /** Tells whether this is a put that makes the method run in spite of a hit. */
        boolean needsTheMethod() {
            String condition = getOperation().getCondition();
            return getOperation() instanceof CachePutOperation
                    && (condition.isEmpty() || condition.contains("#result") || trial().isConditionPassing(null));
        }

        /** Returns the removals that stand for what this annotation is going to write. */
        List<SharedChange> foresee(@Nullable Object result) {
            CacheOperation operation = getOperation();
            if (operation instanceof CacheableOperation) {
                return List.of();
            }
            Operation trial = trial();
            boolean all = operation instanceof CacheEvictOperation evict && evict.isCacheWide();
            boolean applies = trial.isConditionPassing(result) && trial.canPutToCache(result);
            Object key = !applies ? null : all ? "*" : trial.generateKey(result);
            return key == null
                    ? List.of()
                    : trial.views.stream()
                            .flatMap(view -> view.removalOf(key, all).stream())
                            .toList();
        }

        /** A context remembers what it has evaluated, so what Spring would evaluate later is tried on another. */
        private Operation trial() {
            return new Operation(metadata, args, getTarget(), call);
        }
    }
}
