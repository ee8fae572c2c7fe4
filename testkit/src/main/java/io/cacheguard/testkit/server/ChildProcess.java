package io.cacheguard.testkit.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * A server in a process and a temporary working directory of its own, which a test can freeze, kill and restart. Both
 * are gone after {@link #close}, or when the JVM exits.
 */
public final class ChildProcess implements AutoCloseable {

    private static final String LOG = "output.log";
    private static final Duration START_LIMIT = Duration.ofMinutes(2);
    private static final int STOP_LIMIT_SECONDS = 10;
    private static final int QUOTED_CHARACTERS = 6000;
    private static final Set<ChildProcess> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ChildProcess::close), "child-reaper"));
    }

    private final Scratch directory;
    private final List<String> command;
    private final Predicate<String> ready;
    private final String closingSignal;
    private volatile Process process;
    private volatile boolean frozen;

    private ChildProcess(Scratch directory, List<String> command, Predicate<String> ready, String closingSignal) {
        this.directory = directory;
        this.command = List.copyOf(command);
        this.ready = ready;
        this.closingSignal = closingSignal;
        this.process = launch();
    }

    /**
     * Starts the command and waits until it is ready. If it ends first or takes too long, the error quotes its output.
     *
     * @param name a word for the directory's name
     * @param command the program and its arguments, in which paths are relative to the new directory
     * @param ready asked again and again, with the output so far
     */
    public static ChildProcess start(String name, List<String> command, Predicate<String> ready) {
        return start(Scratch.create(name), command, ready, "KILL");
    }

    static ChildProcess start(Scratch directory, List<String> command, Predicate<String> ready, String closingSignal) {
        ChildProcess child = new ChildProcess(directory, command, ready, closingSignal);
        OPEN.add(child);
        child.awaitReady();
        return child;
    }

    /** Returns the command that runs this JVM's {@code java} with the arguments. */
    public static List<String> java(String... arguments) {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return Stream.concat(Stream.of(java.toString()), Stream.of(arguments)).toList();
    }

    public Path directory() {
        return directory.path();
    }

    /** Returns what the process has printed, to either stream, since it was last started. */
    public String output() {
        return directory.read(LOG);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Tells whether the process is alive and not frozen. */
    public boolean isRunning() {
        return isAlive() && !frozen;
    }

    /** Restarts the process if it is dead, and thaws it if it is frozen. */
    public void revive() {
        if (!isAlive()) {
            restart();
        } else if (frozen) {
            thaw();
        }
    }

    /** Suspends the process with SIGSTOP: its connections stay open, and nothing answers. */
    public void freeze() {
        signal("STOP");
        frozen = true;
    }

    /** Lets a frozen process go on. */
    public void thaw() {
        signal("CONT");
        frozen = false;
    }

    /** Ends the process with SIGKILL and waits until it is gone. Its files stay. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        Programs.exitOf(process).orTimeout(STOP_LIMIT_SECONDS, SECONDS).join();
    }

    /** Kills the process if it is alive, starts the same command in the same directory, and waits until it is ready. */
    public void restart() {
        synchronized (this) {
            if (!OPEN.contains(this)) {
                throw new IllegalStateException(command.get(0) + " is closed");
            }
            kill();
            process = launch();
            frozen = false;
        }
        awaitReady();
    }

    @Override
    public synchronized void close() {
        if (!OPEN.contains(this)) {
            return;
        }
        try {
            stop();
        } finally {
            directory.delete();
            OPEN.remove(this);
        }
    }

    /** Ends the process with its closing signal, or else kills it. Its files stay. */
    void stop() {
        try {
            signal(closingSignal);
            Programs.exitOf(process)
                    .completeOnTimeout(process, STOP_LIMIT_SECONDS, SECONDS)
                    .join();
        } catch (IllegalStateException alreadyEnded) {
            // Ended is what it should be.
        } finally {
            kill();
        }
    }

    private Process launch() {
        directory.write(LOG, "");
        try {
            return new ProcessBuilder(command)
                    .directory(directory.path().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(
                            Redirect.appendTo(directory.path().resolve(LOG).toFile()))
                    .start();
        } catch (IOException e) {
            directory.delete();
            throw new UncheckedIOException(e);
        }
    }

    private void awaitReady() {
        try {
            await().atMost(START_LIMIT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(20))
                    .dontCatchUncaughtExceptions()
                    .until(() -> !isAlive() || ready.test(output()));
        } catch (ConditionTimeoutException late) {
            throw failedStart("was not ready within " + START_LIMIT.toSeconds() + " s");
        }
        if (!isAlive()) {
            throw failedStart("ended with status " + process.exitValue() + " before it was ready");
        }
    }

    private IllegalStateException failedStart(String what) {
        String output = output();
        close();
        return new IllegalStateException("%s %s:%n%s"
                .formatted(command.get(0), what, output.substring(Math.max(0, output.length() - QUOTED_CHARACTERS))));
    }

    private void signal(String signal) {
        // The id of a process that has ended may be another's by now.
        if (!isAlive()) {
            throw new IllegalStateException(command.get(0) + " is not running");
        }
        Programs.run(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()));
    }
}
