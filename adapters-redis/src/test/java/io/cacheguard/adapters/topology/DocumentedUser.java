package io.cacheguard.adapters.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.cacheguard.testkit.server.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConfiguration.WithAuthentication;

/** An ACL user who may do what some rows of the manual's table grant, and nothing else. */
record DocumentedUser(String name, List<String> rows) {
    private static final Path MANUAL = Path.of("../docs/topologies.md");
    private static final String PASSWORD = "p@ss/w:rd";

    /** Returns another user, who has one more row. */
    DocumentedUser with(String otherName, String row) {
        return new DocumentedUser(
                otherName, Stream.concat(rows.stream(), Stream.of(row)).toList());
    }

    void createOn(RedisServer server) {
        Stream<String> start = Stream.of("ACL", "SETUSER", name, "reset", "resetchannels", "on", ">" + PASSWORD);
        boolean recent = !server.command("COMMAND", "INFO", "WAITAOF").isEmpty();
        Stream<String> granted =
                Stream.concat(rows.stream(), recent ? Stream.of("from Redis 7.2, and on Valkey") : Stream.empty());
        String[] command =
                Stream.concat(start, granted.flatMap(DocumentedUser::rules)).toArray(String[]::new);
        assertThat(server.command(command)).isEqualTo("OK");
    }

    <T extends WithAuthentication> T signIn(T servers) {
        servers.setUsername(name);
        servers.setPassword(PASSWORD);
        return servers;
    }

    private static Stream<String> rules(String row) {
        Matcher cell =
                Pattern.compile("(?m)^\\| " + row + " \\| `(.+)` \\|$").matcher(contentOf(MANUAL.toFile(), UTF_8));
        assertThat(cell.find()).as("%s has the row '%s'", MANUAL, row).isTrue();
        return Stream.of(cell.group(1).replace("\\|", "|").split(" ", -1));
    }
}
