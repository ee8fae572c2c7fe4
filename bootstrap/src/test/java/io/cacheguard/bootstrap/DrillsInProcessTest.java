package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class DrillsInProcessTest extends DrillContract {
    @AutoClose
    private static final Node NODE = Node.start();

    @Override
    Caller api() {
        return NODE.caller();
    }

    @Test
    void theDrillsAreListedAndAnUnknownNameIsToldTheKnownOnes() {
        assertThat(api().get("/drills").expect(200).json().findValuesAsString("name"))
                .containsExactly("breakdown", "penetration", "avalanche", "race");
        api().post("/drills/flood", "").expectProblem(404, "breakdown, penetration, avalanche, race");
        api().get("/drills/race").expectProblem(405, "GET");
    }

    @Test
    void aSecondDrillIsRefusedWhileOneRunsAndNoCallerOutlivesIt() {
        CompletableFuture<Reply> first = CompletableFuture.supplyAsync(() -> api().post("/drills/%20Race", ""));
        await().pollInterval(Duration.ofMillis(10)).until(DrillsInProcessTest::callersExist);

        api().post("/drills/breakdown", "").expectProblem(409, "Another drill is running");

        first.join().expect(200);
        await().until(() -> !callersExist());
    }

    @BeforeEach
    void awaitTheEndOfEarlierDrills() {
        await().pollDelay(Duration.ZERO).until(() -> !callersExist());
    }

    private static boolean callersExist() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("drill-"));
    }
}
