package io.cacheguard.benchmarks.contender;

import java.util.stream.Collectors;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Spring Boot applications on the scene's Redis, in which the setup is a bean. */
final class SpringApplications {

    private SpringApplications() {}

    static SpringApplicationBuilder withStarter(Setup setup, Class<?>... sources) {
        ApplicationContextInitializer<ConfigurableApplicationContext> offerSetup =
                context -> context.getBeanFactory().registerSingleton("setup", setup);
        return new SpringApplicationBuilder(sources)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(offerSetup)
                .properties("spring.application.name=" + setup.name(), "spring.data.redis.url=" + setup.redisUri());
    }

    /** The starter is on the class path that all contenders share, so a peer has to turn it off. */
    static SpringApplicationBuilder withoutStarter(Setup setup, Class<?>... sources) {
        String starter = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("io.cacheguard."))
                .collect(Collectors.joining(","));
        return withStarter(setup, sources).properties("spring.autoconfigure.exclude=" + starter);
    }
}
