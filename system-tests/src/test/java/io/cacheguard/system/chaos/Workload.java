package io.cacheguard.system.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.system.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/**
 * The clients. Each keeps to one node and either reads or writes, so that neither a stuck node nor a waiting writer stops
 * the reads that might be old. Like a load balancer, they leave a node alone while it is known to be down.
 */
final class Workload implements AutoCloseable {

    /** Enough to exceed the origin limit, if it let them. */
    private static final int READERS_PER_NODE = 12;

    /** The others pause between reads. With more busy threads than these, a restarting server would hardly get the CPU. */
    private static final int EAGER_READERS_PER_NODE = 2;

    private static final int WRITERS_PER_NODE = 2;
    private static final int BATCH = 8;
    private static final Duration IDLE = Duration.ofMillis(100);

    private final Deployment deployment;
    private final Recorder recorder;
    private final Keys keys = new Keys();
    private final Set<Long> deleted = ConcurrentHashMap.newKeySet();
    private final List<Call<Void>> clients = new ArrayList<>();
    private volatile long enough;
    private volatile boolean stopped;

    private interface Turn {
        void take(ShopClient client, RandomGenerator random) throws InterruptedException;
    }

    /** Creates the first shops, and starts the clients. */
    Workload(Deployment deployment, Recorder recorder, long seed, int readsPerWrite) {
        this.deployment = deployment;
        this.recorder = recorder;
        createShops();
        SplittableRandom seeds = new SplittableRandom(seed);

        for (int node = 0; node < Deployment.NODES; node++) {
            Semaphore writesDue = new Semaphore(0);
            for (int i = 0; i < READERS_PER_NODE; i++) {
                boolean eager = i < EAGER_READERS_PER_NODE;
                start(node, seeds.split(), (client, random) -> {
                    if (!eager || recorder.count() >= enough) {
                        Thread.sleep(IDLE.toMillis());
                    }
                    read(client, random);
                    if (random.nextInt(readsPerWrite) == 0 && writesDue.availablePermits() < WRITERS_PER_NODE) {
                        writesDue.release();
                    }
                });
            }
            for (int i = 0; i < WRITERS_PER_NODE; i++) {
                start(node, seeds.split(), (client, random) -> {
                    if (writesDue.tryAcquire(IDLE.toMillis(), MILLISECONDS)) {
                        write(client, random);
                    }
                });
            }
        }
    }

    /** Goes at full speed until there are so many operations, and on from there at leisure. */
    void hurryUntil(long operations) {
        enough = operations;
    }

    /** Lets the requests in progress end, and throws what any client has thrown. */
    @Override
    public void close() {
        stopped = true;
        Call.results(clients);
    }

    private void createShops() {
        try (ShopClient client = deployment.client(0, recorder)) {
            for (int place = 0; place < Keys.SHOPS; place++) {
                create(client, place);
            }
        }
    }

    private void start(int node, RandomGenerator random, Turn turn) {
        clients.add(Call.start(() -> {
            try (ShopClient client = deployment.client(node, recorder)) {
                while (!stopped) {
                    if (deployment.isUp(node)) {
                        turn.take(client, random);
                    } else {
                        client.close();
                        Thread.sleep(IDLE.toMillis());
                    }
                }
            }
            return null;
        }));
    }

    private void read(ShopClient client, RandomGenerator random) {
        if (random.nextInt(10) == 0) {
            client.readAll(LongStream.generate(() -> keys.toRead(random))
                    .limit(BATCH)
                    .distinct()
                    .toArray());
        } else {
            client.read(keys.toRead(random));
        }
    }

    private void write(ShopClient client, RandomGenerator random) {
        int place = keys.place(random);
        long id = keys.at(place);
        if (random.nextInt(10) > 0) {
            client.update(id);
            keys.written(id);
            return;
        }
        if (deleted.add(id)) {
            client.delete(id);
            keys.written(id);
        }
        create(client, place);
    }

    private void create(ShopClient client, int place) {
        Operation created = client.create();
        if (created.isOk()) {
            keys.created(place, created.keys()[0]);
        }
    }
}
