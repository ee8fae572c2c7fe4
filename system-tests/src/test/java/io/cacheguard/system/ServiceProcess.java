package io.cacheguard.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** The packaged shop service in a process of its own, and a client of its API. */
public final class ServiceProcess implements AutoCloseable {

    /** The namespace that the service uses unless told otherwise. */
    public static final String NAMESPACE = "cacheguard";

    /** What the service prints once it serves. */
    public static final String READY = "Started ShopService";

    private static final String JAR = System.getProperty("service.jar", "../bootstrap/target/cacheguard.jar");
    private static final Pattern BUSY_THREADS =
            Pattern.compile("^tomcat_threads_busy_threads\\{.*} (\\S+)$", Pattern.MULTILINE);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Ports.free();
    private final ChildProcess process;

    private ServiceProcess(List<String> arguments) {
        List<String> command = new ArrayList<>(command());
        command.add("--server.port=" + port);
        // Adds the count of busy threads to the metrics.
        command.add("--server.tomcat.mbeanregistry.enabled=true");
        command.addAll(arguments);
        process = ChildProcess.start("service", command, output -> output.contains(READY));
    }

    /** Returns the command that starts the service, from the class-data archive {@code service.archive} if that is set. */
    public static List<String> command() {
        Path jar = Path.of(JAR).toAbsolutePath().normalize();
        assertThat(jar)
                .as("the service, which `mvn -DskipTests package` builds")
                .exists();
        // The quick compiler alone starts the service sooner.
        List<String> command =
                new ArrayList<>(ChildProcess.java("-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        Optional.ofNullable(System.getProperty("service.archive"))
                .ifPresent(archive -> command.add("-XX:SharedArchiveFile=" + archive));
        command.addAll(List.of("-jar", jar.toString()));
        return command;
    }

    /** Starts the service on a free loopback port, and waits until it serves. */
    public static ServiceProcess start(List<String> arguments) {
        return new ServiceProcess(arguments);
    }

    /**
     * Starts a node that is told its profile and where its servers are, and nothing else.
     *
     * @param databasePort PostgreSQL's port, or that of a proxy to it
     */
    public static ServiceProcess start(LockKind lock, Servers servers, PostgresServer database, int databasePort) {
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.profiles.active=" + lock.profile(),
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + servers.redis().port(),
                "--spring.datasource.url=" + database.jdbcUrl(databasePort),
                "--spring.datasource.username=" + database.username(),
                "--spring.datasource.password=" + database.password()));
        servers.zooKeeper()
                .ifPresent(server -> arguments.add("--cacheguard.zookeeper.connect-string=" + server.connectString()));
        return start(arguments);
    }

    /** Returns the process, to freeze, kill or restart it or to read its log. */
    public ChildProcess process() {
        return process;
    }

    /** Creates a shop, and returns its id. */
    public long create(String name) {
        String shop = Patience.resultOf(send(request("/shops").POST(shopNamed(name)), 201));
        return JsonMapper.shared().readTree(shop).required("id").asLong();
    }

    public void rename(long id, String name) {
        Patience.resultOf(send(request("/shops/" + id).PUT(shopNamed(name)), 200));
    }

    public String name(long id) {
        return Patience.resultOf(askName(id));
    }

    public CompletableFuture<String> askName(long id) {
        return send(request("/shops/" + id), 200)
                .thenApply(shop ->
                        JsonMapper.shared().readTree(shop).required("name").asString());
    }

    /** Returns the response, whatever its status. */
    public HttpResponse<String> get(String path) {
        try {
            // On two cores, each asynchronous reply starts a thread, which is too slow for a flood.
            return http.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Waits until the service, by its own metrics, is in the middle of so many requests. */
    public void awaitRequestsInProgress(int count) {
        Patience.soon().untilAsserted(() -> {
            String metrics = Patience.resultOf(send(request("/actuator/prometheus"), 200));
            double active = BUSY_THREADS
                    .matcher(metrics)
                    .results()
                    .mapToDouble(line -> Double.parseDouble(line.group(1)))
                    .sum();
            assertThat(active)
                    .as("requests in progress, with the one that asks")
                    .isEqualTo(count + 1);
        });
    }

    @Override
    public void close() {
        process.close();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofMinutes(1));
    }

    private CompletableFuture<String> send(HttpRequest.Builder request, int expectedStatus) {
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> {
                    assertThat(response.statusCode())
                            .as("the status of %s: %s", response.request(), response.body())
                            .isEqualTo(expectedStatus);
                    return response.body();
                });
    }

    private static HttpRequest.BodyPublisher shopNamed(String name) {
        return HttpRequest.BodyPublishers.ofString(
                JsonMapper.shared().writeValueAsString(Map.of("name", name, "avgPrice", 80)));
    }
}
