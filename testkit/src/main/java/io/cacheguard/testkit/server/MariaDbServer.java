package io.cacheguard.testkit.server;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A throwaway MariaDB on 127.0.0.1, from the installed binaries. It reads none of the system's option files. */
public final class MariaDbServer implements AutoCloseable {

    private static final String USERNAME = "cacheguard";
    private static final String DATABASE = "cacheguard";

    private final int port = Ports.free();
    private final String password = UUID.randomUUID().toString();
    private final ChildProcess process;

    private MariaDbServer(Path installer, Path server) {
        Scratch directory = Scratch.create("mariadb");
        try {
            directory.write("init.sql", """
                    create database if not exists %1$s;
                    create user if not exists %2$s@'127.0.0.1' identified by '%3$s';
                    grant all on *.* to %2$s@'127.0.0.1';
                    """.formatted(DATABASE, USERNAME, password));
            Programs.run(new ProcessBuilder(command(installer, directory, "--skip-test-db")));
        } catch (RuntimeException e) {
            directory.delete();
            throw e;
        }
        List<String> command = command(
                server,
                directory,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=socket",
                "--init-file=" + directory.path().resolve("init.sql"),
                "--innodb-flush-log-at-trx-commit=0");
        this.process = ChildProcess.start(directory, command, log -> log.contains("ready for connections"), "KILL");
    }

    /** Starts a server with one empty database. */
    public static MariaDbServer start() {
        return new MariaDbServer(
                Programs.find("mariadb-install-db", List.of()),
                Programs.find("mariadbd", List.of(Path.of("/usr/sbin"))));
    }

    public int port() {
        return port;
    }

    public String jdbcUrl() {
        return jdbcUrl(port);
    }

    /** Returns the URL of this database as reached through another loopback port, such as a {@link FaultProxy}'s. */
    public String jdbcUrl(int port) {
        return "jdbc:mariadb://127.0.0.1:" + port + "/" + DATABASE;
    }

    public String username() {
        return USERNAME;
    }

    public String password() {
        return password;
    }

    @Override
    public void close() {
        process.close();
    }

    private static List<String> command(Path program, Scratch directory, String... options) {
        Stream<String> shared = Stream.of(
                program.toString(),
                "--no-defaults",
                // As root, the server starts only if it is told which user to be.
                "--user=" + Programs.run(new ProcessBuilder("id", "-un")),
                "--datadir=" + directory.path().resolve("data"),
                // A server that starts deletes the temporary tables that it finds, even another's.
                "--tmpdir=" + directory.path(),
                "--skip-name-resolve",
                "--innodb-log-file-size=16M");
        return Stream.concat(shared, Stream.of(options)).toList();
    }
}
