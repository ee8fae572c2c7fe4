package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.bootstrap.startup.BadSettingException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Runs the service's start-up checks in an application with no server, so that no address is ever bound. */
final class StartupSettingsTest {

    static final class NoBeans {}

    @Test
    void theDefaultsAreLoopbackAndTheLocalStore() {
        Environment settings = start();

        assertThat(settings.getProperty("server.address")).isEqualTo("127.0.0.1");
        assertThat(settings.getProperty("server.port")).isEqualTo("8080");
        assertThat(settings.getProperty("cacheguard.store")).isEqualTo("local");
    }

    @ParameterizedTest
    @CsvSource({
        "setnx, setnx",
        "SETNX, setnx",
        "' Redisson ', redisson",
        "'default, zookeeper', zookeeper",
        "'setnx,SetNX', setnx"
    })
    void aProfileChoosesRedisAndItsLockHoweverItIsTyped(String profile, String lock) {
        Environment settings = start("spring.profiles.active=" + profile);

        assertThat(settings.getProperty("cacheguard.store")).isEqualTo("redis");
        assertThat(settings.getProperty("cacheguard.lock")).isEqualTo(lock);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMisspeltProfileStopsStartUpWithAReportInsteadOfAStackTrace(CapturedOutput log) {
        expectRefusal("There is no profile 'zookeper'", "spring.profiles.active=zookeper");

        assertThat(log.getAll())
                .contains("zookeper", "setnx, redisson, zookeeper")
                .doesNotContain("\tat ");
    }

    @Test
    void twoLockProfilesStopStartUp() {
        expectRefusal("setnx and redisson each choose a lock", "spring.profiles.active=setnx, redisson");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1", ""})
    void anAddressBeyondLoopbackNeedsAToken(String address) {
        String server = "server.address=" + address;
        String management = "management.server.address=" + address;

        expectRefusal("cacheguard.admin-token is not set", server);
        expectRefusal("cacheguard.admin-token is not set", server, "cacheguard.admin-token= ");
        expectRefusal("management.server.address is", management, "management.server.port=9090");

        assertThat(start(server, "cacheguard.admin-token=secret").getProperty("server.address"))
                .isEqualTo(address);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "::1", "127.0.0.2"})
    void aSeparateManagementPortListensWhereTheServerDoes(String address) {
        Environment settings = start("server.address=" + address, "management.server.port=9090");

        assertThat(settings.getProperty("management.server.address")).isEqualTo(address);
    }

    @Test
    void theTokenMayComeFromTheVariableThatTheRefusalNames() {
        StandardEnvironment machine = new StandardEnvironment();
        String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        machine.getPropertySources()
                .replace(
                        variables,
                        new SystemEnvironmentPropertySource(variables, Map.of("CACHEGUARD_ADMIN_TOKEN", "secret")));

        try (var context = serverless().environment(machine).run("--server.address=0.0.0.0")) {
            assertThat(context.isRunning()).isTrue();
        }
    }

    @Test
    void aTokenThatNoHeaderCanCarryStopsStartUp() {
        expectRefusal("an HTTP header cannot carry", "cacheguard.admin-token=密码");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "postgres://localhost/shops", "jdbc:mysql://localhost/shops"})
    void aUrlOfNoSupportedDatabaseStopsStartUp(String url) {
        expectRefusal("spring.datasource.url starts with neither", "spring.datasource.url=" + url);
    }

    private static void expectRefusal(String words, String... settings) {
        assertThatThrownBy(() -> start(settings))
                .isInstanceOf(BadSettingException.class)
                .hasMessageContaining(words);
    }

    private static Environment start(String... settings) {
        String[] arguments =
                Arrays.stream(settings).map(setting -> "--" + setting).toArray(String[]::new);
        try (var context = serverless().run(arguments)) {
            return context.getEnvironment();
        }
    }

    private static SpringApplicationBuilder serverless() {
        return new SpringApplicationBuilder(NoBeans.class).web(WebApplicationType.NONE);
    }
}
