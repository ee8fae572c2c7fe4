package io.cacheguard.benchmarks.contender;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.SplittableRandom;

/** The value that every contender caches. */
public record Shop(long id, String name, String address, int avgPrice, double score, String description) {

    /** What the JSON takes without the description, for an id of four digits. */
    private static final int FIXED_BYTES = 98;

    public static final int MAX_BYTES = 1 << 20;
    private static final int DESCRIPTIONS = 1 << 16;

    /** Descriptions are cut from this, since drawing their letters would take longer than caching them. */
    private static final String TEXT = randomWords(MAX_BYTES + DESCRIPTIONS);

    /** Makes the same shop for the same arguments, whose JSON takes about the given bytes. */
    public static Shop of(long id, int bytes) {
        int start = Math.floorMod(id, DESCRIPTIONS);
        String description = TEXT.substring(start, start + Math.max(0, bytes - FIXED_BYTES));
        return new Shop(id, "Shop " + id, "12 Quay Road", 80, 4.5, description);
    }

    /** Returns a view of shops with consecutive ids, which makes each when it is asked for. */
    public static List<Shop> range(long first, int count, int bytes) {
        return Lists.transform(ContiguousSet.closedOpen(first, first + count).asList(), id -> of(id, bytes));
    }

    public Shop withAvgPrice(int price) {
        return new Shop(id, name, address, price, score, description);
    }

    private static String randomWords(int length) {
        SplittableRandom random = new SplittableRandom(0);
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
            text[i] = random.nextInt(6) == 0 ? ' ' : (char) random.nextInt('a', 'z' + 1);
        }
        return new String(text);
    }
}
