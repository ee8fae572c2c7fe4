package io.cacheguard.system;

import com.google.common.base.Splitter;
import io.cacheguard.testkit.server.ChildProcess;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Runs the command behind a script. Its servers end with this JVM, on Ctrl-C too. */
public final class Tool {

    /** The exit status of a run that could not be finished, and so proves nothing. */
    public static final int UNFINISHED = 3;

    private static volatile boolean exiting;

    private Tool() {}

    public static void run(Callable<Integer> command, String... arguments) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> exiting = true));
        System.exit(commandLine(command).execute(arguments));
    }

    public static CommandLine commandLine(Callable<Integer> command) {
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(120)
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    // After Ctrl-C, whatever used the servers fails, which is no news.
                    if (!exiting) {
                        failure.printStackTrace(line.getErr());
                    }
                    return UNFINISHED;
                });
    }

    /** Returns the command that runs a class of these tests in a small JVM, with a heap such as {@code 64m}. */
    public static List<String> java(String heap, Class<?> main) {
        String classPath = Splitter.on(File.pathSeparator)
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        return ChildProcess.java(
                "-Xmx" + heap,
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                main.getName());
    }

    /** Refuses the command line, with its usage, unless the condition holds. */
    public static void require(CommandSpec command, boolean condition, String problem) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), problem);
        }
    }
}
