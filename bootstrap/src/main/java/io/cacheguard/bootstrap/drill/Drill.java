package io.cacheguard.bootstrap.drill;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What each drill does to a cache. The script cannot tell whether that cache is guarded. */
enum Drill {
    BREAKDOWN("Breakdown", "200 callers read one key at the moment when it is missing from the cache.") {
        @Override
        void play(Trial trial) {
            trial.read(200, Duration.ZERO, read -> 0);
        }
    },

    PENETRATION("Penetration", "300 reads in 0.6 s ask for ids that do not exist, each for a different one.") {
        @Override
        void play(Trial trial) {
            trial.read(300, Duration.ofMillis(600), read -> SlowOrigin.ROWS + read);
        }

        @Override
        boolean filtersKeys() {
            return true;
        }
    },

    AVALANCHE("Avalanche", "100 keys are cached together for a second, and expire under 500 reads a second.") {
        @Override
        void play(Trial trial) {
            int keys = 100;
            trial.preload(keys);
            trial.read(800, Duration.ofMillis(1600), read -> read % keys);
        }

        @Override
        Duration ttl() {
            return Duration.ofSeconds(1);
        }
    },

    RACE("Slow-loader race", "A write overtakes the running load of each of 8 keys. Then 200 reads follow.") {
        @Override
        void play(Trial trial) {
            int keys = SlowOrigin.CONNECTIONS;
            trial.overtakeLoads(keys);
            trial.read(200, Duration.ofMillis(400), read -> read % keys);
        }
    };

    final String title;
    final String scenario;

    Drill(String title, String scenario) {
        this.title = title;
        this.scenario = scenario;
    }

    static Optional<Drill> named(String name) {
        return Stream.of(values())
                .filter(drill -> drill.id().equalsIgnoreCase(name.strip()))
                .findFirst();
    }

    abstract void play(Trial trial);

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Outlasts the drill, and is still short in case the node dies before it has cleaned up. */
    Duration ttl() {
        return Duration.ofSeconds(30);
    }

    /** Whether the guarded cache has a key filter, which is opt-in. */
    boolean filtersKeys() {
        return false;
    }
}
