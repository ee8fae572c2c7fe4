package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.context.ApplicationListener;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Warns of settings for caches that do not exist. It does not refuse them, since a cache may be defined at any time. */
final class UnusedSettings implements ApplicationListener<ApplicationReadyEvent> {

    private static final Logger LOG = LoggerFactory.getLogger(UnusedSettings.class);

    private final ConfiguredCaches configured;

    UnusedSettings(ConfiguredCaches configured) {
        this.configured = configured;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        ListableBeanFactory beans = event.getApplicationContext();
        Set<String> caches = new TreeSet<>();
        beans.getBeanProvider(CacheGuards.class)
                .forEach(guards -> guards.caches().forEach(cache -> caches.add(cache.name())));
        if (configured.matchingNoneOf(caches).isEmpty()) {
            return;
        }
        annotatedCaches(beans).forEach(caches::add);
        List<String> unused = configured.matchingNoneOf(caches);
        if (!unused.isEmpty()) {
            LOG.warn("These properties match no cache so far: {}. The caches are {}", unused, caches);
        }
    }

    /** These may not be defined before their first call. */
    private static Stream<String> annotatedCaches(ListableBeanFactory beans) {
        CacheOperationSource annotations = new AnnotationCacheOperationSource(false);
        return Arrays.stream(beans.getBeanDefinitionNames())
                .flatMap(bean -> Stream.ofNullable(beans.getType(bean, false)))
                .map(ClassUtils::getUserClass)
                .flatMap(type -> methodsOf(type)
                        .flatMap(method -> Stream.ofNullable(annotations.getCacheOperations(method, type))))
                .flatMap(Collection::stream)
                .flatMap(operation -> operation.getCacheNames().stream());
    }

    private static Stream<Method> methodsOf(Class<?> type) {
        try {
            return Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type));
        } catch (IllegalStateException mentionsAnAbsentLibrary) {
            return Stream.empty();
        }
    }
}
