package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Decides whether the starter does anything. It does only in an application that sets one of its properties, uses its
 * classes, or may have Redis caches. This class must also run on Spring Boot 3.
 */
final class StarterCondition extends SpringBootCondition implements ConfigurationCondition {

    private static final Logger LOG = LoggerFactory.getLogger(StarterCondition.class);

    /** The words that Spring converts to {@code false}. */
    private static final Set<String> FALSE = Set.of("false", "off", "no", "0");

    @Override
    public ConfigurationPhase getConfigurationPhase() {
        return ConfigurationPhase.REGISTER_BEAN;
    }

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String enabled = context.getEnvironment().getProperty("cacheguard.enabled", "");
        if (FALSE.contains(enabled.strip().toLowerCase(Locale.ROOT))) {
            return ConditionOutcome.noMatch("cacheguard.enabled is false");
        }
        String boot = SpringBootVersion.getVersion();
        if (isTooOld(boot)) {
            LOG.warn("CacheGuard stays off: it needs Spring Boot 4.0 or newer, and this is {}", boot);
            return ConditionOutcome.noMatch("Spring Boot is older than 4.0");
        }
        if (context.getEnvironment() instanceof ConfigurableEnvironment environment
                && Spelling.anyIsMeantAsASetting(Written.allIn(environment))) {
            return ConditionOutcome.match("a cacheguard.* property is set");
        }
        ApplicationBeans beans = new ApplicationBeans(requireNonNull(context.getBeanFactory()));
        if (beans.mayHaveRedisCaches()) {
            return ConditionOutcome.match("the application may have Redis caches");
        }
        return beans.referToTheLibrary()
                ? ConditionOutcome.match("a bean refers to CacheGuard's classes")
                : ConditionOutcome.noMatch(
                        "the application has no Redis caches, no cacheguard.* property and no bean that refers to CacheGuard");
    }

    private static boolean isTooOld(@Nullable String bootVersion) {
        return bootVersion != null && bootVersion.matches("[1-3]\\..*");
    }
}
