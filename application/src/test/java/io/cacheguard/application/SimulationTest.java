package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.SimulatedWorld.Sabotage;
import io.cacheguard.domain.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;

/** The real engine on several nodes, under schedules that are drawn from seeds. {@code -Dschedules=N} runs more. */
class SimulationTest {

    private static final int SCHEDULES = Integer.getInteger("schedules", 3000);

    private final ch.qos.logback.classic.Logger log =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(CacheGuards.class);

    @BeforeEach
    void silenceOutages() {
        log.setLevel(ch.qos.logback.classic.Level.ERROR);
    }

    @AfterEach
    void restoreLog() {
        log.setLevel(null);
    }

    @Test
    void noReadIsOlderThanAWriteThatHasReturned() {
        Map<Source, Integer> sources = new ConcurrentHashMap<>();
        IntStream.range(0, SCHEDULES).parallel().forEach(seed -> {
            FaultySchedule schedule = new FaultySchedule(seed, Sabotage.NONE);

            assertThat(schedule.violations).as("seed %d", seed).isEmpty();
            schedule.sources.forEach((source, count) -> sources.merge(source, count, Integer::sum));
        });
        assertThat(sources)
                .containsOnlyKeys(Source.NEAR, Source.STORE, Source.SHARED_LOAD, Source.ORIGIN, Source.STALE)
                .allSatisfy((source, count) -> assertThat(count).isGreaterThan(SCHEDULES));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void withoutASafeguardSomeReadIsOld(Sabotage sabotage) {
        assertThat(IntStream.range(0, SCHEDULES)
                        .mapToObj(seed -> new FaultySchedule(seed, sabotage))
                        .anyMatch(schedule -> schedule.violations.stream()
                                .anyMatch(violation -> violation.contains("after the write"))))
                .isTrue();
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        for (int seed = 0; seed < 20; seed++) {
            assertThat(new FaultySchedule(seed, Sabotage.NONE).trace)
                    .isEqualTo(new FaultySchedule(seed, Sabotage.NONE).trace)
                    .isNotEqualTo(new FaultySchedule(seed + 1, Sabotage.NONE).trace);
        }
    }

    @Test
    void callersWhoMissTogetherMakeOneLoadForEachKeyDespiteDelaysAndLostMessages() {
        IntStream.range(0, SCHEDULES / 3).parallel().forEach(seed -> {
            SimulatedWorld world = new SimulatedWorld(seed, 3, Sabotage.NONE);
            int[] loads = new int[3];
            List<SimulatedNode> nodes = Stream.generate(
                            () -> new SimulatedNode(world, false, false, key -> loads[key]++))
                    .limit(4)
                    .toList();
            for (int round = 1; round <= 2; round++) {
                List<Integer> versions = stampede(world, nodes);

                assertThat(loads).as("seed %d", seed).containsOnly(round);
                assertThat(versions).as("seed %d", seed).hasSize(48).containsOnly(round - 1);
                Arrays.fill(world.rows, round);
                Guard<Integer, Integer> rows = nodes.get(0).guard;
                CompletionStage<?> write = world.chance(0.5)
                        ? rows.writer.clear()
                        : rows.beginWrite().invalidateAll(List.of(0, 1, 2));
                world.clock.advance(Duration.ofSeconds(2));
                assertThat(write).isCompleted();
            }
        });
    }

    private static List<Integer> stampede(SimulatedWorld world, List<SimulatedNode> nodes) {
        List<Integer> versions = new ArrayList<>();
        for (int caller = 0; caller < 24; caller++) {
            SimulatedNode node = nodes.get(caller % nodes.size());
            List<Integer> keys = List.of(caller % 3, (caller + 1) % 3);
            node.process.schedule(
                    world.upToMillis(20),
                    () -> node.read(
                            null,
                            keys,
                            answers -> answers.values()
                                    .forEach(answer ->
                                            versions.add(answer.value().orElseThrow()))));
        }
        world.clock.advance(Duration.ofSeconds(4));
        return versions;
    }
}
