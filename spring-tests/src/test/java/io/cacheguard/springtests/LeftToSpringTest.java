package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Where the starter is switched off or cannot work, even Spring's faults must be as they are without it. */
class LeftToSpringTest {

    private static final String USER = "no-scripts";
    private static final int ENTRIES = 30;

    @AutoClose
    private static final Comparison ALL_OFF = Application.of()
            .with("cacheguard.enabled", "false")
            .withImmediateWrites()
            .compared();

    @AutoClose
    private static final Comparison ONE_OFF = Application.of(Pages.class)
            .with("cacheguard.caches.shops.enabled", "false")
            .withImmediateWrites()
            .compared();

    @AutoClose
    private static final Comparison NO_SCRIPTS = Application.of()
            .with("spring.data.redis.username", USER)
            .with("spring.data.redis.password", USER)
            .withImmediateWrites()
            .compared();

    @BeforeAll
    static void addTheUser() {
        assertThat(Applications.REDIS.command(
                        "ACL", "SETUSER", USER, "on", ">" + USER, "~*", "&*", "+@all", "-@scripting"))
                .startsWith("OK");
    }

    static Stream<Arguments> applications() {
        return Stream.of(
                Arguments.argumentSet("the starter is off", ALL_OFF),
                Arguments.argumentSet("the cache is off", ONE_OFF),
                Arguments.argumentSet("the user may not run scripts", NO_SCRIPTS));
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("applications")
    void entriesAreCachedAndEvicted(Comparison comparison) {
        comparison.check(always("old", "old", "new", 2), run -> {
            Row row = run.row("old");
            run.seeRead(run.first(), row);
            run.seeRead(run.second(), row);
            run.first().update(row, "new");
            run.seeRead(run.second(), row);
            run.see(row::reads);
        });
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("applications")
    void racesEndAsOnSpring(Comparison comparison) {
        comparison.check(always("old", "old", "second caller"), run -> {
            Races.overtake(run);
            long id = run.row("any").id();
            Gate.during(
                    gate -> run.first().shops().find(id, () -> gate.pass("first caller")),
                    () -> run.see(() -> run.first().shops().find(id, () -> "second caller")));
        });
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("applications")
    void transactionsKeysAndValuesAreTreatedAsOnSpring(Comparison comparison) {
        comparison.check(always("undone", "by number", "IllegalStateException", "IllegalStateException", -1), run -> {
            Shops shops = run.first().shops();
            Row row = run.row("old");
            run.first().transaction(Ending.ROLLBACK, () -> run.first().save(row, "undone"));
            run.seeRead(run.second(), row);

            long id = run.row("any").id();
            shops.find(id, () -> "by number");
            run.see(() -> shops.find("" + id, () -> "by text"));
            run.see(() -> shops.find(new KeysTest.Unprintable(id), () -> "value"));
            run.see(() -> shops.find(id + "/record", () -> new ValuesTest.Unserializable("corner", List.of())));
            shops.find(id + "/null", () -> null);
            run.see(() -> run.first().redis().getExpire("shops::" + id + "/null"));
        });
    }

    @Test
    void aStarterThatIsOffWritesNoKeyOfItsOwn() {
        ALL_OFF.check(always(0), run -> run.see(() -> guardKeysAfterUse(run)));
    }

    @Test
    void aCacheThatIsOffHasNoKeyBesideEachEntry() {
        ONE_OFF.check(always(true), run -> run.see(() -> guardKeysAfterUse(run) < ENTRIES / 2));
    }

    @Test
    void theCacheBesideOneThatIsOffIsGuarded() {
        ONE_OFF.check(
                onSpring("old", "old").butOnBothNodes(Difference.OVERTAKEN_LOAD, "new", "new"),
                run -> Races.overtake(
                        run,
                        (node, key, body) -> node.bean(Pages.class).render(key, () -> (String) body.get()),
                        row -> run.second().bean(Pages.class).updatePagesFirst(row.id(), () -> row.write("new"))));
    }

    private static int guardKeysAfterUse(Run run) {
        for (int i = 0; i < ENTRIES; i++) {
            Row row = run.row("old");
            run.first().update(row, "new");
            run.first().read(row);
        }
        return run.first().redis().keys("cacheguard:*").size();
    }
}
