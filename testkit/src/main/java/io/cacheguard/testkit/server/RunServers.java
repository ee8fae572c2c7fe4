package io.cacheguard.testkit.server;

import java.io.IOException;
import java.io.OutputStream;
import java.util.StringJoiner;

/**
 * Starts the servers that its arguments name, for {@code scripts/run}, and prints their ports on one line. They stop
 * when its input ends, which it does however the script is ended.
 */
final class RunServers {

    private RunServers() {}

    public static void main(String[] servers) throws IOException {
        StringJoiner ports = new StringJoiner(" ");
        for (String server : servers) {
            ports.add(Integer.toString(start(server)));
        }
        System.out.println(ports);
        System.in.transferTo(OutputStream.nullOutputStream());
    }

    private static int start(String server) {
        return switch (server) {
            case "redis" -> RedisServer.start().port();
            case "zookeeper" -> ZooKeeperServer.start().port();
            default -> throw new IllegalArgumentException("Expected redis or zookeeper, but got '" + server + "'");
        };
    }
}
