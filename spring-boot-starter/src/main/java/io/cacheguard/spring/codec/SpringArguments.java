package io.cacheguard.spring.codec;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.codec.TextKeys.Tuple;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Component;
import org.springframework.util.ReflectionUtils;

/** What Spring's own classes mean as parts of a key. Spring Data's come with Spring Data Redis. */
final class SpringArguments {

    private static final Field PARAMETERS = requireNonNull(ReflectionUtils.findField(SimpleKey.class, "params"));

    /** By name, since the application need not have them. */
    private static final Set<String> NOT_DATA = Set.of(
            "jakarta.servlet.ServletRequest",
            "jakarta.servlet.ServletResponse",
            "jakarta.servlet.http.HttpSession",
            "org.springframework.beans.factory.BeanFactory",
            "org.springframework.core.io.InputStreamSource",
            "org.springframework.http.HttpMessage",
            "org.springframework.web.context.request.RequestAttributes",
            "org.springframework.web.server.ServerWebExchange",
            "org.reactivestreams.Publisher");

    private static final ClassValue<Boolean> IS_DATA = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !AnnotatedElementUtils.hasAnnotation(type, Component.class) && !isMachinery(type);
        }
    };

    static {
        ReflectionUtils.makeAccessible(PARAMETERS);
    }

    private SpringArguments() {}

    /** Returns null for a part that goes by its fields, as a subclass that may have more than Spring's class does. */
    static @Nullable Tuple asTuple(Object part) {
        Class<?> type = part.getClass();
        if (type == SimpleKey.class) {
            return new Tuple("", Arrays.asList((Object[]) requireNonNull(ReflectionUtils.getField(PARAMETERS, part))));
        } else if (type == PageRequest.class) {
            PageRequest page = (PageRequest) part;
            return new Tuple("Page", List.of(page.getPageNumber(), page.getPageSize(), page.getSort()));
        } else if (part instanceof Sort sort) {
            return new Tuple("Sort", sort.stream().map(SpringArguments::order).toList());
        } else if (!IS_DATA.get(type)) {
            throw new IllegalArgumentException(
                    type.getTypeName()
                            + " cannot be part of a cache key: it is not data. Name the values that identify the result in the annotation's key.");
        }
        return null;
    }

    /** The property comes last, so that it cannot pass for an option. */
    private static Object order(Sort.Order order) {
        if (order.getClass() != Sort.Order.class) {
            return order;
        }
        return order.getDirection()
                + (order.isIgnoreCase() ? "/IGNORE_CASE" : "")
                + (order.getNullHandling() == Sort.NullHandling.NATIVE ? "" : "/" + order.getNullHandling())
                + ' '
                + order.getProperty();
    }

    private static boolean isMachinery(Class<?> type) {
        return NOT_DATA.contains(type.getName())
                || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .anyMatch(SpringArguments::isMachinery);
    }
}
