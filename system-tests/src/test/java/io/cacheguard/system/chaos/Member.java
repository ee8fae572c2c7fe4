package io.cacheguard.system.chaos;

import io.cacheguard.system.ServiceProcess;
import io.cacheguard.system.Tool;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The process of one node. It starts in the background, so that the schedule need not wait for it. */
final class Member implements AutoCloseable {

    final int port = Ports.free();

    private final Path log;
    private final StringBuilder printed = new StringBuilder();
    private volatile CompletableFuture<ChildProcess> started;

    /** The log gets what each of its processes has printed, when that ends. */
    Member(Subject subject, Map<String, String> settings, Path log) {
        this.log = log;
        boolean recipe = subject == Subject.RECIPE;
        List<String> command =
                new ArrayList<>(recipe ? Tool.java("128m", RecipeService.class) : ServiceProcess.command());
        command.add("--server.port=" + port);
        settings.forEach((name, value) -> command.add("--" + name + "=" + value));
        String ready = recipe ? RecipeService.READY : ServiceProcess.READY;
        started = CompletableFuture.supplyAsync(
                () -> ChildProcess.start("service", command, output -> output.contains(ready)), Member::spawn);
    }

    /** A frozen node counts as up, since no load balancer would notice so soon. */
    boolean isUp() {
        CompletableFuture<ChildProcess> current = started;
        return current.isDone() && current.join().isAlive();
    }

    ChildProcess awaitUp() {
        return started.join();
    }

    void killAndRestart() {
        ChildProcess process = awaitUp();
        process.kill();
        keepLog(process);
        CompletableFuture<ChildProcess> restarted = new CompletableFuture<>();
        // Set first, or the new process would count as up before it serves.
        started = restarted;
        restarted.completeAsync(
                () -> {
                    process.restart();
                    return process;
                },
                Member::spawn);
    }

    @Override
    public void close() {
        try (ChildProcess process = awaitUp()) {
            keepLog(process);
        }
    }

    private void keepLog(ChildProcess process) {
        try {
            Files.writeString(log, printed.append(process.output()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void spawn(Runnable task) {
        new Thread(task, "node-start").start();
    }
}
