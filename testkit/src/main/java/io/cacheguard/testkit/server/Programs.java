package io.cacheguard.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds installed programs, and runs those that end by themselves. */
final class Programs {

    private static final int TIME_LIMIT_SECONDS = 60;

    private Programs() {}

    /** Returns the program from the first folder that has it: those on the PATH, then the others. */
    static Path find(String program, List<Path> otherFolders) {
        return Stream.concat(paths(System.getenv("PATH")), otherFolders.stream())
                .map(folder -> folder.resolve(program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("'%s' is not on the PATH%s. Install it, as scripts/test does."
                                .formatted(program, otherFolders.isEmpty() ? "" : " or in " + otherFolders)));
    }

    /** Splits a search path, and makes its entries absolute. */
    static Stream<Path> paths(@Nullable String searchPath) {
        return Stream.of(Objects.requireNonNullElse(searchPath, "").split(File.pathSeparator, -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Path.of(entry).toAbsolutePath());
    }

    /** Lists the {@code bin} folders of the versions installed side by side under the parent, the highest first. */
    static Stream<Path> versions(String parent, String prefix) {
        return Stream.ofNullable(new File(parent).list())
                .flatMap(Stream::of)
                .filter(name -> name.startsWith(prefix))
                .sorted(Comparator.reverseOrder())
                .map(name -> Path.of(parent, name, "bin"));
    }

    /** Runs the command to its end and returns what it printed. Fails unless its exit status is 0. */
    static String run(ProcessBuilder command) {
        try {
            Process process = command.redirectErrorStream(true).start();
            process.getOutputStream().close();
            // The handle kills without closing the stream that is being read.
            var exit = exitOf(process).orTimeout(TIME_LIMIT_SECONDS, SECONDS).exceptionally(late -> {
                process.toHandle().destroyForcibly();
                return exitOf(process).join();
            });
            try (InputStream printed = process.getInputStream()) {
                String output = new String(printed.readAllBytes(), UTF_8).strip();
                if (exit.join().exitValue() != 0) {
                    throw new IllegalStateException("%.300s ended with status %d:%n%s"
                            .formatted(command.command(), process.exitValue(), output));
                }
                return output;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Like {@link Process#onExit}, but without the common pool, whose only thread a test may be blocking. */
    static CompletableFuture<Process> exitOf(Process process) {
        CompletableFuture<Process> exit = new CompletableFuture<>();
        Thread waiter = new Thread(
                () -> {
                    try {
                        process.waitFor();
                        exit.complete(process);
                    } catch (InterruptedException e) {
                        exit.completeExceptionally(e);
                    }
                },
                "exit-of-" + process.pid());
        waiter.setDaemon(true);
        waiter.start();
        return exit;
    }
}
