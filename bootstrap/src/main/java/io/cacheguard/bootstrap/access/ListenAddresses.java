package io.cacheguard.bootstrap.access;

import io.cacheguard.bootstrap.startup.BadSettingException;
import java.net.InetAddress;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Stops start-up, before any port is open, if the service would listen beyond loopback without an admin token. */
final class ListenAddresses implements EnvironmentPostProcessor {

    private static final String SERVER = "server.address";
    private static final String MANAGEMENT = "management.server.address";

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment settings, SpringApplication application) {
        boolean managementPort = ManagementPortType.get(settings) == ManagementPortType.DIFFERENT;
        if (managementPort) {
            // Spring's default for a separate management port is every interface.
            Map<String, Object> sameAddress = Map.of(MANAGEMENT, settings.getProperty(SERVER, ""));
            settings.getPropertySources().addLast(new MapPropertySource("managementAddress", sameAddress));
        }
        if (AdminToken.of(settings).isEmpty()) {
            requireLoopback(settings, SERVER);
            if (managementPort) {
                requireLoopback(settings, MANAGEMENT);
            }
        }
    }

    private static void requireLoopback(ConfigurableEnvironment settings, String setting) {
        InetAddress address =
                Binder.get(settings).bind(setting, InetAddress.class).orElse(null);
        if (address == null || !address.isLoopbackAddress()) {
            throw new BadSettingException(
                    "%s is '%s', which other machines can reach, and %s is not set."
                            .formatted(setting, settings.getProperty(setting, ""), AdminToken.SETTING),
                    "Set the environment variable CACHEGUARD_ADMIN_TOKEN to a long random secret, or listen on 127.0.0.1.");
        }
    }
}
