package io.cacheguard.testkit.server;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A throwaway Redis on 127.0.0.1, from the installed {@code redis-server}. It saves nothing unless told to. */
public final class RedisServer implements AutoCloseable {

    private static final int CLUSTER_BUS_OFFSET = 10_000;
    private static final Pattern DROPPED = Pattern.compile("Error: (Server closed the connection|Connection reset)");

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

    private RedisServer(int port, ChildProcess process) {
        this.port = port;
        this.arguments = List.of();
        this.process = process;
    }

    /** Starts a server, with any further arguments for {@code redis-server}, such as {@code "--maxmemory", "5mb"}. */
    public static RedisServer start(String... extraArgs) {
        return new RedisServer(Ports.free(), extraArgs);
    }

    /** Starts a Cluster of one server, which has every key but refuses a command over two slots. */
    public static RedisServer startWithAllSlots() {
        RedisServer node = startClusterNode("--cluster-enabled", "yes");
        Stream<String> slots = IntStream.range(0, RedisCluster.SLOTS).mapToObj(Integer::toString);
        node.order(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
        Waiting.until(
                "the cluster to be up", () -> node.command("CLUSTER", "INFO").contains("cluster_state:ok"));
        return node;
    }

    /** Starts a server that has yet to meet its cluster. */
    static RedisServer startClusterNode(String... extraArgs) {
        return new RedisServer(Ports.freeAt(0, CLUSTER_BUS_OFFSET), extraArgs);
    }

    static RedisServer startSentinel(String configuration) {
        int port = Ports.free();
        Scratch directory = Scratch.create("sentinel");
        directory.write("sentinel.conf", "bind 127.0.0.1\nport " + port + "\n" + configuration);
        List<String> command = commandLine("redis-server", "sentinel.conf", "--sentinel");
        return new RedisServer(port, ChildProcess.start(directory, command, log -> log.contains("+monitor"), "KILL"));
    }

    public int port() {
        return port;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    /** Returns Spring's {@code spring.data.redis.*} for this server's address. */
    public Map<String, String> properties() {
        return Map.of("spring.data.redis.host", "127.0.0.1", "spring.data.redis.port", "" + port);
    }

    /**
     * Returns what {@code redis-cli} prints for the arguments, signed in if the server has a {@code --requirepass}. If the
     * server drops the connection, as it does all whenever a sentinel changes its role, the command is sent again.
     */
    public String command(String... args) {
        List<String> command = commandLine("redis-cli", "-h", "127.0.0.1", "-p", "" + port);
        command.addAll(List.of(args));
        ProcessBuilder cli = new ProcessBuilder(command);
        cli.environment().remove("REDISCLI_AUTH");
        int password = arguments.indexOf("--requirepass");
        if (password >= 0) {
            cli.environment().put("REDISCLI_AUTH", arguments.get(password + 1));
        }
        return Waiting.through(failure -> DROPPED.matcher(failure.toString()).find(), () -> Programs.run(cli));
    }

    /** Returns one field of {@code INFO}, such as {@code role}, or nothing if there is none. */
    public String info(String field) {
        return command("INFO")
                .lines()
                .filter(line -> line.startsWith(field + ':'))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** Writes the snapshot that a {@link #restart} comes back with. */
    public void save() {
        order("SAVE");
    }

    /** Sets {@code maxmemory}, of which 0 is no limit, and a policy such as {@code allkeys-random}. */
    public void limitMemory(long bytes, String policy) {
        order("CONFIG", "SET", "maxmemory-policy", policy);
        order("CONFIG", "SET", "maxmemory", "" + bytes);
    }

    /** Tells whether the server is alive and not frozen. */
    public boolean isRunning() {
        return process.isRunning();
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

    /** Kills the server if it is alive, and starts it again on the same port, with whatever it had saved. */
    public void restart() {
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }

    /** Sends a command that must be answered with OK. */
    void order(String... args) {
        String reply = command(args);
        if (!reply.startsWith("OK")) {
            throw new IllegalStateException("%s answered %.100s with: %s".formatted(address(), List.of(args), reply));
        }
    }

    private static List<String> commandLine(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, Programs.find(program, List.of()).toString());
        return command;
    }
}
