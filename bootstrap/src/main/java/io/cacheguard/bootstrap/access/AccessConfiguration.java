package io.cacheguard.bootstrap.access;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationDeniedException;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.authorization.AuthorizationResult;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.firewall.RequestRejectedHandler;

/** Puts writes and admin calls under the {@link AdminRule}. There are no users, sessions or cookies. */
@Configuration(proxyBeanMethods = false)
final class AccessConfiguration {

    @Bean
    SecurityFilterChain access(HttpSecurity http, Environment settings) {
        AdminRule rule = AdminToken.of(settings).map(AdminRule.class::cast).orElseGet(LocalCallers::new);
        AuthorizationManager<RequestAuthorizationContext> admin = (nobody, call) -> rule.check(call.getRequest())
                .map(AuthorizationResult.class::cast)
                .orElseGet(() -> new AuthorizationDecision(true));

        return http.securityMatcher(request -> !isShopRead(request))
                .authorizeHttpRequests(requests -> {
                    requests.requestMatchers(AdminRule::isWrite).access(admin);
                    requests.requestMatchers(EndpointRequest.to("health")).permitAll();
                    requests.requestMatchers(EndpointRequest.toAnyEndpoint()).access(admin);
                    requests.requestMatchers("/actuator/**", "/drills/**").access(admin);
                    requests.anyRequest().permitAll();
                })
                .exceptionHandling(denials -> denials.accessDeniedHandler(AccessConfiguration::deny))
                .anonymous(AbstractHttpConfigurer::disable)
                .csrf(AbstractHttpConfigurer::disable) // Both rules keep other sites out without a CSRF token.
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(AbstractHttpConfigurer::disable)
                .build();
    }

    /** Passes on the firewall's reason, which it would otherwise keep to itself. */
    @Bean
    RequestRejectedHandler firewallRefusals() {
        return (request, response, rejection) ->
                response.sendError(HttpServletResponse.SC_BAD_REQUEST, rejection.getMessage());
    }

    /** The hot path is open to all, so it skips the filters. */
    private static boolean isShopRead(HttpServletRequest request) {
        String path = request.getServletPath();
        return !AdminRule.isWrite(request) && (path.startsWith("/shops/") || path.equals("/shops"));
    }

    private static void deny(HttpServletRequest request, HttpServletResponse response, AccessDeniedException denial)
            throws IOException {
        if (denial instanceof AuthorizationDeniedException denied
                && denied.getAuthorizationResult() instanceof Refusal refusal) {
            refusal.send(response);
        } else {
            response.sendError(HttpServletResponse.SC_FORBIDDEN);
        }
    }
}
