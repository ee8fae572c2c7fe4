package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.io.Resources;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.MvcService;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/** A contender that serves {@code GET /shops/1} from a process of its own, which has this JVM's flags. */
final class WebProcess implements AutoCloseable {

    static final int CONNECTIONS = 32;

    private static final Path JAR = Path.of(System.getProperty("service.jar", "bootstrap/target/cacheguard.jar"))
            .toAbsolutePath();
    private static final String BODY = JsonMapper.shared().writeValueAsString(MvcService.Reply.of(MvcService.SAMPLE));
    private static final Pattern RIGHT = Pattern.compile("rate=([1-9]\\d*) failed=0");

    /** From the launch to the first answer. */
    final Duration startUp;

    private final Contender contender;
    private final URI shop;
    private final ChildProcess process;

    WebProcess(Contender contender, int redisPort) {
        this.contender = contender;
        int port = Ports.free();
        shop = URI.create("http://" + Scene.HOST + ':' + port + "/shops/" + MvcService.SAMPLE.id());
        List<String> command = new ArrayList<>(ChildProcess.java());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(contender.isCacheGuard() ? shopService(redisPort) : behindMvc(contender, redisPort));
        command.add("--server.port=" + port);
        Stopwatch watch = Stopwatch.createStarted();
        process = ChildProcess.start("web", command, output -> answers());
        startUp = watch.elapsed();
    }

    /** Runs wrk, and returns the replies per second. */
    double replies(Duration length) throws IOException {
        Path script = process.directory().resolve("check.lua");
        Files.write(script, Resources.toByteArray(Resources.getResource(WebProcess.class, "check.lua")));
        Process wrk = new ProcessBuilder(
                        "wrk",
                        "-t1",
                        "-c" + CONNECTIONS,
                        "-d" + length.toSeconds(),
                        "-s",
                        script.toString(),
                        shop.toString(),
                        "--",
                        BODY)
                .redirectErrorStream(true)
                .start();
        try (InputStream printed = wrk.getInputStream()) {
            String output = new String(printed.readAllBytes(), UTF_8);
            Matcher result = RIGHT.matcher(output);
            checkState(result.find(), "%s did not answer every request with %s:\n%s", contender.title(), BODY, output);
            return Double.parseDouble(result.group(1));
        }
    }

    @Override
    public void close() {
        process.close();
    }

    private boolean answers() {
        try (InputStream reply = shop.toURL().openStream()) {
            return reply.readAllBytes().length > 0;
        } catch (IOException notYet) {
            return false;
        }
    }

    private static List<String> shopService(int redisPort) {
        checkState(Files.exists(JAR), "There is no %s. Build it, or name it with -Dservice.jar.", JAR);
        return List.of(
                "-jar",
                JAR.toString(),
                "--spring.profiles.active=setnx",
                "--spring.data.redis.host=" + Scene.HOST,
                "--spring.data.redis.port=" + redisPort);
    }

    private static List<String> behindMvc(Contender contender, int redisPort) {
        return List.of(
                "-cp",
                System.getProperty("java.class.path"),
                MvcService.class.getName(),
                contender.name(),
                String.valueOf(redisPort));
    }
}
