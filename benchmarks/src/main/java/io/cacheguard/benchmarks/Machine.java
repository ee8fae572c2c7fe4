package io.cacheguard.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import io.cacheguard.testkit.server.RedisServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The hardware and versions that a report's figures belong to. */
final class Machine {

    private static final Path LINUX_CPU = Path.of("/proc/cpuinfo");

    private Machine() {}

    static String describe(RedisServer redis) throws IOException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        String cpuInfo = Files.isReadable(LINUX_CPU) ? Files.readString(LINUX_CPU) : "";
        return String.format(
                Locale.ROOT,
                "%d cores (%s), %.0f GiB, %s, JDK %s, Redis %s on loopback.",
                system.getAvailableProcessors(),
                field(cpuInfo, "model name").map(model -> model + ", ").orElse("") + system.getArch(),
                system.getTotalMemorySize() / (double) (1 << 30),
                system.getName(),
                System.getProperty("java.version"),
                field(redis.command("INFO", "server"), "redis_version").orElseThrow());
    }

    static Optional<String> field(String lines, String name) {
        return lines.lines()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
