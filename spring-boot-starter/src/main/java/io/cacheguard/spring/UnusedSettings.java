package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationListener;

/** Warns of settings for caches that do not exist. It does not refuse them, since a cache may be defined at any time. */
final class UnusedSettings implements ApplicationListener<ApplicationReadyEvent> {

    private static final Logger LOG = LoggerFactory.getLogger(UnusedSettings.class);

    private final ConfiguredCaches configured;

    UnusedSettings(ConfiguredCaches configured) {
        this.configured = configured;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        Set<String> caches = new TreeSet<>();
        event.getApplicationContext()
                .getBeanProvider(CacheGuards.class)
                .forEach(guards -> guards.caches().forEach(cache -> caches.add(cache.name())));
        event.getApplicationContext()
                .getBeanProvider(CacheVerdicts.class)
                .forEach(verdicts -> verdicts.list().forEach(verdict -> caches.add(verdict.cache())));
        List<String> unused = configured.matchingNoneOf(caches);
        if (!unused.isEmpty()) {
            LOG.warn("These properties match no cache so far: {}. The caches are {}", unused, caches);
        }
    }
}
