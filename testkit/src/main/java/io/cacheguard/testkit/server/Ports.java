package io.cacheguard.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Finds free ports on 127.0.0.1. They lie below the range that systems hand to outgoing connections, so that none of
 * those takes a port while its server is starting, or down before a restart.
 */
public final class Ports {

    private static final int FIRST = 12_000;
    private static final int LAST = 22_000;
    private static final int ATTEMPTS = 1000;
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    /** A JVM locks one byte of this file for each of its ports, so that test runs side by side keep out of each other's. */
    private static final FileChannel CLAIMS = openClaims();

    private Ports() {}

    /** Returns a port that nothing listens on, and that no running JVM of this user has been given. */
    public static int free() {
        return freeAt(0);
    }

    /** Returns a port such that the ports at all these distances above it are free. */
    static int freeAt(int... offsets) {
        return ThreadLocalRandom.current()
                .ints(ATTEMPTS, FIRST, LAST)
                .filter(port -> IntStream.of(offsets).allMatch(offset -> reserve(port + offset)))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No free port from %d to %d".formatted(FIRST, LAST)));
    }

    private static boolean reserve(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return HANDED_OUT.add(probe.getLocalPort()) && CLAIMS.tryLock(port, 1, false) != null;
        } catch (IOException taken) {
            return false;
        }
    }

    private static FileChannel openClaims() {
        String name = "cacheguard-ports-"
                + Integer.toHexString(System.getProperty("user.name").hashCode());
        try {
            return FileChannel.open(
                    Path.of(System.getProperty("java.io.tmpdir"), name),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
