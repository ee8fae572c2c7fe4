package io.cacheguard.system.chaos;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.random.RandomGenerator;

/** Chooses ids where a cache is most likely to go wrong: hot ones, those just written, and those about to exist. */
final class Keys {

    static final int SHOPS = 256;

    private static final int HOT = 8;
    private static final int RECENT = 32;

    /** Each place holds a shop. When that is deleted, a new one takes its place. */
    private final AtomicLongArray places = new AtomicLongArray(SHOPS);

    private final AtomicLongArray recent = new AtomicLongArray(RECENT);
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong highest = new AtomicLong();

    long toRead(RandomGenerator random) {
        int percent = random.nextInt(100);
        if (percent < 65) {
            return at(place(random));
        }
        if (percent < 90) {
            return recent.get(random.nextInt(RECENT));
        }
        if (percent < 95) {
            return highest.get() + random.nextInt(4);
        }
        // Mostly shops that were deleted long ago, and ids that will never exist.
        return percent < 97 ? random.nextLong(highest.get() + 1) : random.nextLong(1L << 40, 1L << 41);
    }

    int place(RandomGenerator random) {
        return random.nextInt(random.nextInt(3) == 0 ? HOT : SHOPS);
    }

    long at(int place) {
        return places.get(place);
    }

    void created(int place, long id) {
        places.set(place, id);
        highest.accumulateAndGet(id, Math::max);
        written(id);
    }

    void written(long id) {
        recent.set((int) (writes.getAndIncrement() % RECENT), id);
    }
}
