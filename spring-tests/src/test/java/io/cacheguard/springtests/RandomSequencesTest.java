package io.cacheguard.springtests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.interceptor.SimpleKey;

/**
 * Compares random sequences of calls and transactions between the set-ups: every result, exception and load, the database, and
 * the bytes in Redis. {@code -Dsequences.seed=N} changes the first seed, and {@code -Dsequences.count=N} how many each test plays.
 */
@Execution(ExecutionMode.SAME_THREAD)
class RandomSequencesTest {

    private static final long FIRST_SEED = Long.getLong("sequences.seed", 1);
    private static final int COUNT = Integer.getInteger("sequences.count", 3);
    private static final int LENGTH = 40;

    record OrderLine(String order, int line) {}

    private static final List<SequencePlayer.Key> KEYS = List.of(
            new SequencePlayer.Key(7, "7"),
            new SequencePlayer.Key(Long.MAX_VALUE, "9223372036854775807"),
            new SequencePlayer.Key("corner shop", "corner shop"),
            new SequencePlayer.Key("", ""),
            new SequencePlayer.Key("{eu}:*?[é", "{eu}:*?[é"),
            new SequencePlayer.Key("a}b{", "a}b{"),
            new SequencePlayer.Key(new UUID(1, 2), "00000000-0000-0001-0000-000000000002"),
            new SequencePlayer.Key(Ending.COMMIT, "COMMIT"),
            new SequencePlayer.Key(Instant.parse("2026-03-01T10:15:30Z"), "2026-03-01T10:15:30Z"),
            new SequencePlayer.Key(new SimpleKey("eu", 7), "SimpleKey [eu, 7]"),
            new SequencePlayer.Key(SimpleKey.EMPTY, "SimpleKey []"),
            new SequencePlayer.Key(List.of("eu", 7L), "eu,7"),
            new SequencePlayer.Key(new KeysTest.ShopId(42), "42"),
            new SequencePlayer.Key(new OrderLine("A1", 2), "OrderLine[order=A1, line=2]"));

    @AutoClose
    private static final Comparison JDK = Application.of(SuspendingShops.class).compared();

    @AutoClose
    private static final Comparison JSON =
            Application.of(SuspendingShops.class, Applications.Json.class).compared();

    @ParameterizedTest
    @EnumSource
    void withJavaSerialization(MethodStyle style) {
        compare(JDK, style, 0);
    }

    @ParameterizedTest
    @EnumSource
    void withJson(MethodStyle style) {
        compare(JSON, style, 1);
    }

    private static void compare(Comparison comparison, MethodStyle style, int variant) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
            Random random = new Random(Objects.hash(seed, style.name(), variant));
            List<SequencePlayer.Key> shuffled = new ArrayList<>(KEYS);
            Collections.shuffle(shuffled, random);
            List<SequencePlayer.Key> keys = shuffled.subList(0, RandomSteps.KEYS);
            List<Step> steps = RandomSteps.of(random, style, LENGTH);

            Map<Setup, Run> runs = comparison.play(
                    EnumSet.allOf(Setup.class), run -> new SequencePlayer(run, style, keys).play(steps));

            String sequence = "seed %d, %s, keys %s, steps:%n%s"
                    .formatted(
                            seed,
                            style,
                            keys,
                            steps.stream().map(Step::toString).collect(joining("\n")));
            Run spring = runs.get(Setup.SPRING);
            runs.forEach((setup, run) -> {
                assertThat(run.stackTraces())
                        .as("unplanned exceptions in %s with %s", setup, sequence)
                        .isEmpty();
                assertThat(firstDifference(spring.seen(), run.seen()))
                        .as("%s with %s", setup, sequence)
                        .isEmpty();
                assertThat(run.rows())
                        .as("the database of %s with %s", setup, sequence)
                        .isEqualTo(spring.rows());
            });
        }
    }

    private static Optional<String> firstDifference(List<String> spring, List<String> other) {
        Function<Integer, String> here = line -> line < other.size() ? other.get(line) : "nothing";
        Function<Integer, String> onSpring = line -> line < spring.size() ? spring.get(line) : "nothing";
        return IntStream.range(0, Math.max(spring.size(), other.size()))
                .boxed()
                .filter(line -> !here.apply(line).equals(onSpring.apply(line)))
                .findFirst()
                .map(line -> "%nline %d is: %s%nbut on Spring: %s%n"
                        .formatted(line + 1, here.apply(line), onSpring.apply(line)));
    }
}
