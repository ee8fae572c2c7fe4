package io.cacheguard.springtests;

import static io.cacheguard.springtests.Threads.inBackground;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.SoftAssertions;

/**
 * Runs scenarios on one application in each {@link Setup}, and compares results, exceptions and the database. A set-up's nodes
 * start with its first scenario and serve all later ones, so scenarios that run together must keep to their own keys.
 */
final class Comparison implements AutoCloseable {

    private final Application application;
    private final Map<Setup, CompletableFuture<Fleet>> fleets = new EnumMap<>(Setup.class);

    Comparison(Application application) {
        this.application = application;
    }

    void check(Expected expected, Scenario scenario) {
        Map<Setup, Run> runs = play(expected.setups(), scenario);
        List<String> database = runs.values().iterator().next().rows();
        SoftAssertions softly = new SoftAssertions();
        runs.forEach((setup, run) -> {
            softly.assertThat(run.seen())
                    .as("What %s saw. %s%s", setup, expected.reason(), run.stackTraces())
                    .isEqualTo(expected.in(setup));
            softly.assertThat(run.rows()).as("The database of %s", setup).isEqualTo(database);
        });
        softly.assertAll();
    }

    /** Plays the scenario in these set-ups at the same time, and returns when all have ended. */
    Map<Setup, Run> play(Set<Setup> setups, Scenario scenario) {
        // No scenario begins while nodes are starting, which would take the processor from it.
        setups.stream().map(this::fleet).toList().forEach(CompletableFuture::join);
        Map<Setup, CompletableFuture<Run>> playing = new EnumMap<>(Setup.class);
        for (Setup setup : setups) {
            playing.put(setup, inBackground(() -> Run.of(scenario, fleet(setup).join())));
        }
        Map<Setup, Run> runs = new EnumMap<>(Setup.class);
        playing.forEach((setup, run) -> runs.put(setup, run.join()));
        return runs;
    }

    @Override
    public synchronized void close() {
        fleets.values().stream()
                .map(starting -> starting.handleAsync((fleet, _) -> close(fleet), Threads.POOL))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** A fleet that did not start is null, and has failed its scenarios already. */
    private static Void close(Fleet fleet) {
        if (fleet != null) {
            fleet.close();
        }
        return null;
    }

    /** Returns the set-up's nodes, which the first call starts. */
    synchronized CompletableFuture<Fleet> fleet(Setup setup) {
        return fleets.computeIfAbsent(setup, _ -> inBackground(() -> new Fleet(application, setup)));
    }
}
