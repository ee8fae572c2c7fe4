package io.cacheguard.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A throwaway ZooKeeper on 127.0.0.1, in a JVM of its own, from Apache's jar on this JVM's class path. */
public final class ZooKeeperServer implements AutoCloseable {

    private static final String MAIN_CLASS = "org.apache.zookeeper.server.quorum.QuorumPeerMain";
    static final Duration USUAL_TICK = Duration.ofSeconds(2);
    static final String CONNECT_STRING = "cacheguard.zookeeper.connect-string";
    private static final int PROBE_TIMEOUT_MILLIS = 1000;

    /** Left alone, Logback would print every request. */
    private static final String LOGGING = """
            <configuration>
              <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                <encoder><pattern>%d %level %logger %msg%n</pattern></encoder>
              </appender>
              <root level="WARN"><appender-ref ref="out"/></root>
            </configuration>
            """;

    private final int port = Ports.free();
    private final ChildProcess process;

    /** @param peers the lines that list an ensemble's servers, or nothing for a server on its own */
    ZooKeeperServer(Duration tick, int id, String peers) {
        if (ClassLoader.getSystemResource(MAIN_CLASS.replace('.', '/') + ".class") == null) {
            throw new IllegalStateException(
                    "org.apache.zookeeper:zookeeper is not on the class path. Add it for tests.");
        }
        Scratch directory = Scratch.create("zookeeper");
        String config = """
                tickTime=%s
                clientPort=%s
                clientPortAddress=127.0.0.1
                dataDir=%s
                admin.enableServer=false
                """.formatted(tick.toMillis(), port, directory.path());
        directory.write("zoo.cfg", config + peers);
        directory.write("myid", "" + id);
        directory.write("logback.xml", LOGGING);
        boolean alone = peers.isEmpty();
        List<String> command = ChildProcess.java(
                "-Xmx512m",
                "-XX:TieredStopAtLevel=" + (alone ? 4 : 1),
                "-Dlogback.configurationFile=logback.xml",
                "-cp",
                classPath(),
                MAIN_CLASS,
                "./zoo.cfg");
        // One of an ensemble cannot serve until others have started.
        this.process = ChildProcess.start(directory, command, log -> !alone || serving(), "KILL");
    }

    /** Starts a server with the usual tick of 2 s, which grants sessions of 4 to 40 s. */
    public static ZooKeeperServer start() {
        return start(USUAL_TICK);
    }

    /** Starts a server that grants sessions of 2 to 20 ticks, and ends them at most one tick late. */
    public static ZooKeeperServer start(Duration tick) {
        return new ZooKeeperServer(tick, 1, "");
    }

    public int port() {
        return port;
    }

    public String connectString() {
        return "127.0.0.1:" + port;
    }

    public Map<String, String> properties() {
        return Map.of(CONNECT_STRING, connectString());
    }

    /** Restarts the server if it is dead, and thaws it if it is frozen. */
    public void revive() {
        process.revive();
    }

    /** Suspends the server: its connections stay open, and nothing answers. */
    public void freeze() {
        process.freeze();
    }

    public void thaw() {
        process.thaw();
    }

    /** Ends the server as a crash would. */
    public void kill() {
        process.kill();
    }

    /** Kills the server if it is alive, and starts it again on the same port, with its nodes and sessions. */
    public void restart() {
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }

    boolean serving() {
        return status().contains("Mode: ");
    }

    boolean leading() {
        return status().contains("Mode: leader");
    }

    private String status() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(PROBE_TIMEOUT_MILLIS);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException notYet) {
            return "";
        }
    }

    private static String classPath() {
        return Programs.paths(System.getProperty("java.class.path"))
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
    }
}
