package io.cacheguard.system.chaos;

import io.cacheguard.system.Call;
import io.cacheguard.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.springframework.dao.DataAccessException;

/** Asks PostgreSQL ten times a second how many loads each node is running. */
final class LoadSampler implements AutoCloseable {

    private static final Duration INTERVAL = Duration.ofMillis(100);

    private final List<Loads> samples = Collections.synchronizedList(new ArrayList<>());
    private final Call<Void> sampling;
    private volatile boolean stopped;

    LoadSampler(PostgresServer server, RunClock clock) {
        sampling = Call.start(() -> {
            try (Database database = new Database(server)) {
                while (!stopped) {
                    try {
                        samples.addAll(database.loads(clock));
                    } catch (DataAccessException down) {
                        database.reconnect();
                    }
                    Thread.sleep(INTERVAL.toMillis());
                }
            }
            return null;
        });
    }

    List<Loads> samples() {
        return List.copyOf(samples);
    }

    @Override
    public void close() {
        stopped = true;
        sampling.result();
    }
}
