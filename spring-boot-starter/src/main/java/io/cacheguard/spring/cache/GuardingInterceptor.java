package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.expression.EvaluationException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Runs each call whose caches are all guarded as a {@link CachedCall}, and leaves the others to Spring. Through the
 * {@link Cache} interface, Spring's get, invoke and put would be three calls, and nothing could keep other callers waiting.
 */
@SuppressWarnings("serial") // Spring's interceptor is Serializable; this one never is serialized.
final class GuardingInterceptor extends CacheInterceptor {

    private static final Logger LOG = LoggerFactory.getLogger(GuardingInterceptor.class);
    private static final int MAX_WARNINGS = 100;

    /** Spring's stand-in for a result that is not there yet. An expression that reads it throws. */
    private static final Object RESULT_UNAVAILABLE = resultUnavailable();

    private record CachedMethod(List<CacheOperationMetadata> annotations, Returned returned) {}

    private final Map<MethodClassKey, CachedMethod> methods = new ConcurrentHashMap<>();
    private final Map<CacheOperation, Resolved> cachesByName = new ConcurrentHashMap<>();
    private final Map<List<?>, Boolean> alikeAnywhere = new ConcurrentHashMap<>();
    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private volatile boolean started;

    /** Takes the settings of the interceptor that {@code @EnableCaching} has made. */
    GuardingInterceptor(CacheInterceptor springs) {
        if (springs.getClass() != CacheInterceptor.class) {
            throw new TakeoverRefusedException(
                    "the cache annotations",
                    "their interceptor is a " + springs.getClass().getName() + ", which would be skipped");
        }
        setCacheOperationSource(springs.getCacheOperationSource());
        configure(springs::getErrorHandler, springs::getKeyGenerator, springs::getCacheResolver, null);
    }

    @Override
    public void afterSingletonsInstantiated() {
        super.afterSingletonsInstantiated();
        started = true;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        if (!started || target == null || !(invocation instanceof ProxyMethodInvocation proxied)) {
            return super.invoke(invocation);
        }
        CachedMethod method = describe(invocation.getMethod(), AopProxyUtils.ultimateTargetClass(target));
        List<Operation> operations = new ArrayList<>(method.annotations().size());
        for (CacheOperationMetadata annotation : method.annotations()) {
            Operation operation = new Bound(annotation, invocation.getArguments(), target);
            if (operation.views() == null) {
                return super.invoke(invocation);
            }
            operations.add(operation);
        }
        if (operations.isEmpty()) {
            return super.invoke(invocation);
        }
        CachedCall call = new CachedCall(operations, method.returned().type(), proxied);
        return call.idle() ? invocation.proceed() : method.returned().of(call);
    }

    /** Says once if the cache is in Redis without being guarded. */
    void warnIfUnguarded(Cache cache) {
        Cache bare = GuardedManagers.undecorated(cache);
        if ((bare instanceof RedisCache || GuardedManagers.isRedissons(bare))
                && warned.size() < MAX_WARNINGS
                && warned.add(cache.getName())) {
            LOG.warn(
                    "The Redis cache '{}' is not guarded, since it does not come from a RedisCacheManager bean",
                    cache.getName());
        }
    }

    /** A guarded cache lasts for ever, so names need to be resolved only once, unless they may depend on the caller. */
    @Override
    protected Collection<? extends Cache> getCaches(
            CacheOperationInvocationContext<CacheOperation> call, CacheResolver resolver) {
        Collection<? extends Cache> caches = cachesByName.get(call.getOperation());
        if (caches != null) {
            return caches;
        }
        caches = super.getCaches(call, resolver);
        if (resolver.getClass() == SimpleCacheResolver.class
                && GuardedManagers.goesByName(((SimpleCacheResolver) resolver).getCacheManager())
                && caches.stream().allMatch(GuardedCache.class::isInstance)) {
            cachesByName.put(call.getOperation(), new Resolved(caches, requireNonNull(viewsOf(caches))));
        }
        return caches;
    }

    private CachedMethod describe(Method method, Class<?> target) {
        MethodClassKey key = new MethodClassKey(method, target);
        CachedMethod known = methods.get(key);
        if (known == null) {
            Collection<CacheOperation> annotations =
                    requireNonNull(getCacheOperationSource()).getCacheOperations(method, target);
            known = new CachedMethod(
                    annotations == null || KotlinDetector.isSuspendingFunction(method)
                            ? List.of()
                            : annotations.stream()
                                    .map(annotation -> getCacheOperationMetadata(annotation, method, target))
                                    .toList(),
                    Returned.by(method, target));
            methods.put(key, known);
        }
        return known;
    }

    /** Caches that are resolved for good, with their views. */
    private static final class Resolved extends ArrayList<Cache> {
        final List<CacheView> views;

        Resolved(Collection<? extends Cache> caches, List<CacheView> views) {
            super(caches);
            this.views = List.copyOf(views);
        }
    }

    private final class Bound extends CacheOperationContext implements Operation {

        private final CacheOperationMetadata metadata;
        private final @Nullable Object[] arguments;
        private final @Nullable List<CacheView> views;

        Bound(CacheOperationMetadata annotation, @Nullable Object[] arguments, Object target) {
            super(annotation, arguments, target);
            this.metadata = annotation;
            this.arguments = arguments;
            this.views = viewsOf(getCaches());
        }

        @Override
        public CacheOperation annotation() {
            return getOperation();
        }

        @Override
        public @Nullable List<CacheView> views() {
            return views;
        }

        @Override
        public boolean resolvesAlikeHere() {
            return cachesByName.containsKey(getOperation())
                    || Objects.equals(views, new Bound(metadata, arguments, getTarget()).views);
        }

        @Override
        public boolean resolvesAlikeAnywhere() {
            return cachesByName.containsKey(getOperation())
                    || alikeAnywhere.computeIfAbsent(
                            Arrays.asList(getOperation(), views), _ -> BareThread.ask(this::resolvesAlikeHere, false));
        }

        @Override
        public boolean applies(@Nullable Object result) {
            return isConditionPassing(result);
        }

        @Override
        public boolean mayApply() {
            try {
                return isConditionPassing(RESULT_UNAVAILABLE);
            } catch (EvaluationException needsTheResult) {
                return true;
            }
        }

        @Override
        public boolean wants(@Nullable Object result) {
            return canPutToCache(result);
        }

        @Override
        public Object key(@Nullable Object result) {
            Object key = generateKey(result);
            if (key == null) {
                throw new IllegalArgumentException(
                        "Null key returned for cache operation [%s]. A key that names a parameter needs the compiler's -parameters flag."
                                .formatted(getOperation()));
            }
            return key;
        }
    }

    private @Nullable List<CacheView> viewsOf(Collection<? extends Cache> caches) {
        if (caches instanceof Resolved resolved) {
            return resolved.views;
        }
        List<CacheView> views = new ArrayList<>(caches.size());
        for (Cache cache : caches) {
            if (GuardedManagers.undecorated(cache) instanceof GuardedCache guarded) {
                views.add(guarded.view);
            } else {
                warnIfUnguarded(cache);
                return null;
            }
        }
        return views;
    }

    private static Object resultUnavailable() {
        Class<?> evaluator = ClassUtils.resolveClassName(
                CacheInterceptor.class.getPackageName() + ".CacheOperationExpressionEvaluator",
                CacheInterceptor.class.getClassLoader());
        Field field = requireNonNull(ReflectionUtils.findField(evaluator, "RESULT_UNAVAILABLE"));
        ReflectionUtils.makeAccessible(field);
        return requireNonNull(ReflectionUtils.getField(field, null));
    }
}
