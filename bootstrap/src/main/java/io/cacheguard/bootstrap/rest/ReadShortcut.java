package io.cacheguard.bootstrap.rest;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Takes the usual request for one shop straight to the controller, since Spring MVC's way there costs more than a cached
 * read. It comes after the filter that meters requests. Whatever needs decoding or negotiating goes the long way.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 2)
@SuppressWarnings("serial") // Filters are never serialized.
final class ReadShortcut extends HttpFilter {

    private static final Pattern PATH = Pattern.compile("/shops/(\\d+)");

    private final ShopController controller;
    private final HandlerExceptionResolver problems;

    ReadShortcut(ShopController controller, @Qualifier("handlerExceptionResolver") HandlerExceptionResolver problems) {
        this.controller = controller;
        this.problems = problems;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Matcher path = PATH.matcher(request.getServletPath());
        if (!path.matches() || !isPlainGet(request)) {
            chain.doFilter(request, response);
            return;
        }
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observed -> observed.setPathPattern("/shops/{id}"));
        try {
            controller.read(path.group(1), response);
        } catch (RuntimeException failure) {
            if (problems.resolveException(request, response, null, failure) == null) {
                throw failure;
            }
        }
    }

    /** A path that the container has normalized is for the firewall to judge. */
    private static boolean isPlainGet(HttpServletRequest request) {
        String accepted = requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT), MediaType.ALL_VALUE);
        return request.getMethod().equals("GET")
                && request.getRequestURI().equals(request.getServletPath())
                && (accepted.equals(MediaType.ALL_VALUE) || accepted.equals(MediaType.APPLICATION_JSON_VALUE));
    }
}
