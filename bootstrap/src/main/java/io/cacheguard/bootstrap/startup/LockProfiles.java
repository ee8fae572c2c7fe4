package io.cacheguard.bootstrap.startup;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Turns the profile into a store and a lock. Spring would ignore a misspelt profile, and the node would then keep a
 * cache of its own that no other node invalidates.
 */
final class LockProfiles implements EnvironmentPostProcessor {

    private static final List<String> LOCKS = List.of("setnx", "redisson", "zookeeper");
    private static final String REMEDY = "Use one of the profiles %s, or none for the in-process store and lock."
            .formatted(String.join(", ", LOCKS));

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment settings, SpringApplication application) {
        List<String> profiles = profiles(settings);
        for (String profile : profiles) {
            if (!LOCKS.contains(profile)) {
                throw new BadSettingException("There is no profile '%s'.".formatted(profile), REMEDY);
            }
        }
        if (profiles.size() > 1) {
            throw new BadSettingException(
                    "The profiles %s each choose a lock, but only one can be used."
                            .formatted(String.join(" and ", profiles)),
                    REMEDY);
        }
        Map<String, Object> choice = profiles.isEmpty()
                ? Map.of("cacheguard.store", "local")
                : Map.of("cacheguard.store", "redis", "cacheguard.lock", profiles.get(0));
        settings.getPropertySources().addLast(new MapPropertySource("lockProfile", choice));
    }

    private static List<String> profiles(ConfigurableEnvironment settings) {
        String[] active = settings.getActiveProfiles();
        return Arrays.stream(active.length > 0 ? active : settings.getDefaultProfiles())
                .map(profile -> profile.strip().toLowerCase(Locale.ROOT))
                .filter(profile -> !profile.equals("default"))
                .distinct()
                .toList();
    }
}
