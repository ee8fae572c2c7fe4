package io.cacheguard.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChildProcessTest {

    @Test
    void closingEndsEvenAFrozenProcessAndDeletesItsDirectory() {
        ChildProcess child = sleeper();
        child.freeze();

        child.close();
        child.close();

        assertThat(child.isAlive()).isFalse();
        assertThat(child.directory()).doesNotExist();
    }

    @Test
    void aProcessThatEndsEarlyIsReportedWithItsOutput() {
        List<String> command = List.of("sh", "-c", "echo no such option >&2; exit 3");

        assertThatThrownBy(() -> ChildProcess.start("test", command, log -> false))
                .hasMessageContainingAll("status 3", "no such option");
    }

    @Test
    void aMissingProgramIsNamed() {
        assertThatThrownBy(() -> Programs.find("no-such-server", List.of()))
                .hasMessageContaining("'no-such-server' is not on the PATH");
    }

    @Test
    void aProcessLeftOpenEndsWithTheJvm() {
        List<String> jvm = ChildProcess.java("-cp", System.getProperty("java.class.path"), Careless.class.getName());

        List<String> printed = Programs.run(new ProcessBuilder(jvm)).lines().toList();

        assertThat(ProcessHandle.of(Long.parseLong(printed.get(printed.size() - 2))))
                .isEmpty();
        assertThat(Path.of(printed.get(printed.size() - 1))).doesNotExist();
    }

    private static ChildProcess sleeper() {
        return ChildProcess.start("test", List.of("sh", "-c", "echo $$; exec sleep 60"), log -> log.endsWith("\n"));
    }

    static final class Careless {

        private Careless() {}

        public static void main(String[] args) {
            ChildProcess child = sleeper();
            System.out.println(child.output() + child.directory());
        }
    }
}
