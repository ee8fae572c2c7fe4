package io.cacheguard.benchmarks;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;

/** How often each key is asked for. */
enum Access {
    UNIFORM("uniformly"),
    SKEWED("by Zipf's law");

    final String adverb;

    Access(String adverb) {
        this.adverb = adverb;
    }

    /** Returns ids from 0 to below the number of keys, which are the same for the same seed. */
    int[] draw(int draws, int keys, long seed) {
        if (this == UNIFORM) {
            return new SplittableRandom(seed).ints(draws, 0, keys).toArray();
        }
        ZipfDistribution ranks = new ZipfDistribution(keys, 1);
        ranks.reseedRandomGenerator(seed);
        return IntStream.of(ranks.sample(draws)).map(rank -> rank - 1).toArray();
    }
}
