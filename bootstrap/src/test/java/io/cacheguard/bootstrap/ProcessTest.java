package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What only a process of its own can show. */
final class ProcessTest {

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newFixedThreadPool(2);

    @Test
    void acknowledgedWritesSurviveAKillInTheDefaultDatabase() {
        Caller api = new Caller(Ports.free());
        try (ChildProcess service = start(api)) {
            assertThat(service.directory().resolve("data/cacheguard.mv.db")).isRegularFile();
            expectWritesToSurviveAKill(service, api);
            assertThat(service.output().lines())
                    .as("the JVM's warnings")
                    .noneMatch(line -> line.startsWith("WARNING:"));
        }
    }

    @Test
    void acknowledgedWritesSurviveAKillUnderAnH2UrlThatAsksForADelay() {
        Caller api = new Caller(Ports.free());
        try (ChildProcess service = start(api, "--spring.datasource.url=jdbc:h2:./own;WRITE_DELAY=60000")) {
            expectWritesToSurviveAKill(service, api);
        }
    }

    @Test
    void twoNodesThatStartAtOnceOnAnEmptyPostgresBothServeAndAddNoSamples() throws Exception {
        Caller first = new Caller(Ports.free());
        Caller second = new Caller(Ports.free());
        try (PostgresServer postgres = PostgresServer.start()) {
            String[] database = {
                "--spring.datasource.url=" + postgres.jdbcUrl(),
                "--spring.datasource.username=" + postgres.username(),
                "--spring.datasource.password=" + postgres.password()
            };
            Future<ChildProcess> startingFirst = threads.submit(() -> start(first, database));
            Future<ChildProcess> startingSecond = threads.submit(() -> start(second, database));
            try (ChildProcess one = startingFirst.get();
                    ChildProcess other = startingSecond.get()) {
                assertThat(first.create("Shared")).isEqualTo("/shops/1");
                assertThat(second.nameAt("/shops/1")).isEqualTo("Shared");
                assertThat(one.directory().resolve("data")).doesNotExist();
                assertThat(other.directory().resolve("data")).doesNotExist();
            }
        }
    }

    private static void expectWritesToSurviveAKill(ChildProcess service, Caller api) {
        List<String> created = new ArrayList<>();
        for (int i = 0; i < 40; i++) { // More than the 32 ids that H2 reserves at a time.
            created.add(api.create("Shop " + i));
        }
        long highest = api.post("/shops", shop("Short-lived")).id();
        api.delete("/shops/" + highest).expect(204);
        api.delete("/shops/2").expect(204);
        api.put("/shops/1", shop("Last write")).expect(200);

        service.restart();

        assertThat(api.nameAt("/shops/1")).isEqualTo("Last write");
        api.get("/shops/2").expect(404);
        api.get("/shops/" + highest).expect(404);
        for (int i = 0; i < created.size(); i++) {
            assertThat(api.nameAt(created.get(i))).isEqualTo("Shop " + i);
        }
        assertThat(api.post("/shops", shop("Next")).id()).isGreaterThan(highest);
    }

    private static ChildProcess start(Caller api, String... arguments) {
        List<String> command = new ArrayList<>(ChildProcess.java(
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED", // As the jar's manifest does.
                "-cp",
                System.getProperty("java.class.path"),
                ShopService.class.getName(),
                "--server.port=" + api.port()));
        command.addAll(List.of(arguments));
        return ChildProcess.start("service", command, output -> output.contains("Started ShopService"));
    }
}
