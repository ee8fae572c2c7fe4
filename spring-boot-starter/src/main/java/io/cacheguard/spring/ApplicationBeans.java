package io.cacheguard.spring;

import io.cacheguard.application.CacheCustomizer;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.core.type.MethodMetadata;
import org.springframework.util.ClassUtils;

/** Tells from the application's bean definitions and class files what it uses. It creates no bean. */
final class ApplicationBeans {

    private static final String CONNECTION_FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";
    private static final List<Class<?>> CACHE_SOURCES =
            List.of(CacheManager.class, CacheResolver.class, CachingConfigurer.class, Cache.class);

    private static final Pattern LIBRARY =
            Pattern.compile("io/cacheguard/(domain/|application/|adapters/|spring/CacheVerdict)");
    private static final Pattern GUARDS = Pattern.compile("io/cacheguard/application/CacheGuards\\b");
    private static final Pattern REDIS = Pattern.compile("org/springframework/data/redis/");
    private static final Pattern REDIS_CACHES = Pattern.compile("org/springframework/data/redis/cache/");
    private static final Pattern OTHER_CACHES =
            Pattern.compile("org/springframework/cache/(caffeine/|concurrent/|jcache/JCacheCache|support/NoOp)");

    private final ConfigurableListableBeanFactory beans;
    private final ClassFiles classFiles;

    ApplicationBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.classFiles = new ClassFiles(beans.getBeanClassLoader());
    }

    /** Tells whether a bean's class, or the class that declares the bean, refers to any class of CacheGuard's. A lambda has no class file. */
    boolean referToTheLibrary() {
        return anyMentions(LIBRARY)
                || Stream.of(CacheListener.class, CacheCustomizer.class, CacheStore.class, LockProvider.class)
                        .anyMatch(type -> beans.getBeanNamesForType(type, true, false).length > 0);
    }

    /** Tells whether such a class refers to {@code CacheGuards}, with which caches are defined in code. */
    boolean referToTheGuards() {
        return anyMentions(GUARDS);
    }

    /** True in case of doubt, since Redis caches can hide behind a bean of any general type. */
    boolean mayHaveRedisCaches() {
        return hasConnectionFactory()
                && CACHE_SOURCES.stream()
                        .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
                        .anyMatch(this::mayGiveRedisCaches);
    }

    private boolean hasConnectionFactory() {
        ClassLoader loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(CONNECTION_FACTORY, loader)
                && BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                                        beans, ClassUtils.resolveClassName(CONNECTION_FACTORY, loader), true, false)
                                .length
                        > 0;
    }

    private boolean mayGiveRedisCaches(String bean) {
        Class<?> type = beans.getType(bean, false);
        if (type == null || isOrExtends(type, REDIS_CACHES)) {
            return true;
        }
        if (isOrExtends(type, OTHER_CACHES)) {
            return false;
        }
        String declarer = beans.containsBeanDefinition(bean) ? declaringClass(beans.getBeanDefinition(bean)) : null;
        if (declarer == null && isSprings(type.getName())) {
            // A general type, whose instance comes from a supplier or from XML.
            return true;
        }
        return Stream.of(
                        declarer,
                        isSprings(type.getName())
                                ? null
                                : ClassUtils.getUserClass(type).getName())
                .filter(Objects::nonNull)
                .anyMatch(this::mayMakeRedisCaches);
    }

    /** A class that names another kind of cache, and none of Redis, has Redis for something else, such as a template. */
    private boolean mayMakeRedisCaches(String className) {
        return !classFiles.isReadable(className)
                || classFiles.mentions(className, REDIS_CACHES)
                || (classFiles.mentions(className, REDIS) && !classFiles.mentions(className, OTHER_CACHES));
    }

    private boolean anyMentions(Pattern names) {
        return Stream.of(beans.getBeanDefinitionNames())
                .map(beans::getBeanDefinition)
                .flatMap(ApplicationBeans::applicationsClassesOf)
                .distinct()
                .anyMatch(className -> classFiles.mentions(className, names));
    }

    private static Stream<String> applicationsClassesOf(BeanDefinition bean) {
        MethodMetadata method = factoryMethod(bean);
        String owner = method != null ? method.getDeclaringClassName() : bean.getBeanClassName();
        if (owner == null || isSprings(owner) || owner.startsWith("io.cacheguard.spring.")) {
            return Stream.empty();
        }
        return method == null || isSprings(method.getReturnTypeName())
                ? Stream.of(owner)
                : Stream.of(owner, method.getReturnTypeName());
    }

    private static @Nullable String declaringClass(BeanDefinition bean) {
        MethodMetadata method = factoryMethod(bean);
        return method == null ? null : method.getDeclaringClassName();
    }

    private static @Nullable MethodMetadata factoryMethod(BeanDefinition bean) {
        return bean instanceof AnnotatedBeanDefinition annotated ? annotated.getFactoryMethodMetadata() : null;
    }

    private static boolean isOrExtends(Class<?> type, Pattern names) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .anyMatch(
                        each -> names.matcher(each.getName().replace('.', '/')).lookingAt());
    }

    private static boolean isSprings(String className) {
        return className.startsWith("org.springframework.");
    }
}
