package io.cacheguard.testkit.server;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A throwaway Redis on 127.0.0.1, from the installed {@code redis-server}. It saves nothing unless told to. */
public final class RedisServer implements AutoCloseable {

    private static final int SLOTS = 16_384;
    private static final int CLUSTER_BUS_OFFSET = 10_000;

    private final int port;
    private final List<String> arguments;
    private final ChildProcess process;

    private RedisServer(int port, String... arguments) {
        this.port = port;
        this.arguments = List.of(arguments);
        List<String> command = commandLine("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "");
        command.addAll(this.arguments);
        this.process = ChildProcess.start("redis", command, log -> log.contains("Ready to accept connections"));
    }

    /** Starts a server, with any further arguments for {@code redis-server}, such as {@code "--maxmemory", "5mb"}. */
    public static RedisServer start(String... extraArgs) {
        return new RedisServer(Ports.free(), extraArgs);
    }

    /** Starts a cluster of one node that owns all slots, and so refuses a command over keys of several. */
    public static RedisServer startCluster() {
        int port = Ports.freeAt(0, CLUSTER_BUS_OFFSET);
        RedisServer node = new RedisServer(port, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1");
        Stream<String> slots = IntStream.range(0, SLOTS).mapToObj(Integer::toString);
        node.command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
        node.awaitCluster();
        return node;
    }

    public int port() {
        return port;
    }

    /** Returns what {@code redis-cli} prints for the arguments, signed in if the server has a {@code --requirepass}. */
    public String command(String... args) {
        List<String> command = commandLine("redis-cli", "-h", "127.0.0.1", "-p", "" + port);
        command.addAll(List.of(args));
        ProcessBuilder cli = new ProcessBuilder(command);
        cli.environment().remove("REDISCLI_AUTH");
        int password = arguments.indexOf("--requirepass");
        if (password >= 0) {
            cli.environment().put("REDISCLI_AUTH", arguments.get(password + 1));
        }
        return Programs.run(cli);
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

    /** Kills the server if it is alive, and starts it again on the same port, with whatever it had saved. */
    public void restart() {
        process.restart();
        if (arguments.contains("--cluster-announce-ip")) {
            awaitCluster();
        }
    }

    @Override
    public void close() {
        process.close();
    }

    private void awaitCluster() {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> command("CLUSTER", "INFO").contains("cluster_state:ok"));
    }

    private static List<String> commandLine(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, Programs.find(program, List.of()).toString());
        return command;
    }
}
