package io.cacheguard.testkit.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A throwaway PostgreSQL on 127.0.0.1, from the installed binaries, that counts the statements it executes. */
public final class PostgresServer implements AutoCloseable {

    private static final String USERNAME = "cacheguard";
    private static final boolean ROOT =
            Programs.run(new ProcessBuilder("id", "-u")).equals("0");

    /** A log entry goes on over the lines that begin with a tab. */
    private static final Pattern ENTRY_END = Pattern.compile("\n(?!\t)");

    private static final Pattern STATEMENT =
            Pattern.compile("LOG: {2}(?:statement|execute (?!fetch from )[^:]*): (.*)", Pattern.DOTALL);

    private final int port = Ports.free();
    private final String password = UUID.randomUUID().toString();
    private final ChildProcess process;

    private PostgresServer(Path binaries) {
        Scratch directory = Scratch.create("postgres");
        try {
            createDatabase(binaries, directory);
        } catch (RuntimeException e) {
            directory.delete();
            throw e;
        }
        List<String> command = unprivileged(binaries.resolve("postgres"), "-D", "data", "-p", "" + port);
        Stream.of(
                        "listen_addresses=127.0.0.1",
                        "unix_socket_directories=",
                        "fsync=off",
                        "log_statement=all",
                        "log_line_prefix=",
                        "log_parameter_max_length=0")
                .forEach(setting -> command.add("--" + setting));
        // SIGQUIT ends it at once, yet lets it free its shared memory, which would outlive a SIGKILL.
        this.process =
                ChildProcess.start(directory, command, log -> log.contains("ready to accept connections"), "QUIT");
    }

    /** Starts a server with one empty database. */
    public static PostgresServer start() {
        return new PostgresServer(binaries());
    }

    public int port() {
        return port;
    }

    public String jdbcUrl() {
        return jdbcUrl(port);
    }

    /** Returns the URL of this database as reached through another loopback port, such as a {@link FaultProxy}'s. */
    public String jdbcUrl(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    public String username() {
        return USERNAME;
    }

    public String password() {
        return password;
    }

    /**
     * Counts the statements that the server has begun to execute and whose text contains the fragment, letter for
     * letter. Each run of a prepared statement counts, with {@code $1}, {@code $2} and so on for its parameters.
     */
    public long statements(String fragment) {
        return ENTRY_END
                .splitAsStream(process.output())
                .map(STATEMENT::matcher)
                .filter(Matcher::matches)
                .filter(entry -> entry.group(1).replace("\n\t", "\n").contains(fragment))
                .count();
    }

    /** Returns Spring's {@code spring.datasource.*} for this database. */
    public Map<String, String> properties() {
        return Map.of(
                "spring.datasource.url",
                jdbcUrl(),
                "spring.datasource.username",
                USERNAME,
                "spring.datasource.password",
                password);
    }

    /** Ends the server at once, without a checkpoint. What was committed stays. */
    public void stop() {
        process.stop();
    }

    /** Stops the server if it is alive, and starts it again on the same port. Its statements count from 0 again. */
    public void restart() {
        stop();
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }

    /** Returns the installation's own folder, since the PATH may hold links to only some of its programs. */
    private static Path binaries() {
        List<Path> offThePath = Stream.of(
                        Programs.versions("/usr/lib/postgresql", ""),
                        Programs.versions("/opt/homebrew/opt", "postgresql"),
                        Programs.versions("/usr/local/opt", "postgresql"),
                        Programs.versions("/home/linuxbrew/.linuxbrew/opt", "postgresql"))
                .flatMap(folders -> folders)
                .toList();
        try {
            return requireNonNull(
                    Programs.find("postgres", offThePath).toRealPath().getParent());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void createDatabase(Path binaries, Scratch directory) {
        directory.write("password", password);
        if (ROOT) {
            Programs.run(
                    new ProcessBuilder("chown", "-R", "nobody", directory.path().toString()));
        }
        List<String> initdb = unprivileged(
                binaries.resolve("initdb"),
                "--pgdata=data",
                "--username=" + USERNAME,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync");
        Programs.run(new ProcessBuilder(initdb).directory(directory.path().toFile()));
    }

    /** PostgreSQL refuses to run as root. Unlike su, setpriv becomes the program, so that signals reach it. */
    private static List<String> unprivileged(Path program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            String group = Programs.run(new ProcessBuilder("id", "-g", "nobody"));
            command.add(Programs.find("setpriv", List.of()).toString());
            command.addAll(List.of("--reuid=nobody", "--regid=" + group, "--clear-groups"));
        }
        // On macOS, the server refuses to start without a valid locale in its environment.
        command.addAll(List.of("env", "LC_ALL=C", program.toString()));
        command.addAll(List.of(arguments));
        return command;
    }
}
