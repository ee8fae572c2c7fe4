package io.cacheguard.benchmarks;

import com.google.common.collect.Lists;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.KeyShape;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Callers ask for keys that are all cached. */
final class Hits implements Workload {

    /** What a caller does between two looks at the clock. */
    enum Step {
        READ,
        /** Many reads, since one would take no longer than the look. */
        NEAR_READS,
        /** Begins 64 reads, and then waits for them. */
        ASYNC_READS,
        /** On two nodes, one call in twenty is an invalidation. */
        READ_OR_WRITE
    }

    /** Redis holds every contender's copy at once, so the largest values get fewer keys. */
    private static final int MAX_BYTES_KEPT = 32 << 20;

    private static final int BYTES_PER_PRELOAD = 100_000;
    private static final int DRAWS_PER_KEY = 4;
    private static final int BURST = 64;
    private static final int CALLS_PER_WRITE = 20;

    private final int keys;
    private final int valueBytes;
    private final KeyShape shape;
    private final Access access;
    private final Step step;
    private final int[] draws;

    /** The first shops are made beforehand, and any others when they are asked for. */
    private final List<Shop> kept;

    Hits(int keys, int valueBytes, KeyShape shape, Access access, Step step) {
        this.keys = keys;
        this.valueBytes = valueBytes;
        this.shape = shape;
        this.access = access;
        this.step = step;
        draws = access.draw(keys * DRAWS_PER_KEY, keys, 0);
        kept = List.copyOf(Shop.range(0, Math.min(keys, usualKeys(valueBytes)), valueBytes));
    }

    /** Returns hits on as many keys as usual for values of the size. */
    static Hits of(Pace pace, int valueBytes, KeyShape shape, Access access, Step step) {
        int keys = pace == Pace.SMOKE ? usualKeys(valueBytes) / 50 + 1 : usualKeys(valueBytes);
        return new Hits(keys, valueBytes, shape, access, step);
    }

    static Hits uniform(Pace pace, int valueBytes) {
        return of(pace, valueBytes, KeyShape.NUMBER, Access.UNIFORM, Step.READ);
    }

    private static int usualKeys(int valueBytes) {
        return Math.min(Scene.NEAR_KEYS, MAX_BYTES_KEPT / valueBytes);
    }

    @Override
    public String method() {
        return Report.format("%,d keys, chosen %s, with values of %,d bytes.", keys, access.adverb, valueBytes);
    }

    @Override
    public Lineup<Fleet> start(Run run, List<Contender> contenders) {
        return run.lineup(
                contenders,
                step == Step.READ_OR_WRITE ? 2 : 1,
                run.scene(this::shop).with(shape));
    }

    @Override
    public void prepare(Fleet fleet) throws Exception {
        for (List<Shop> shops : Lists.partition(Shop.range(0, keys, valueBytes), BYTES_PER_PRELOAD / valueBytes + 1)) {
            fleet.node(0).preload(fleet.keys(shops));
        }
        // A node that was still connecting may not have stored the first.
        if (step == Step.NEAR_READS) {
            fleet.bringNear(kept);
        } else {
            fleet.readAll(kept);
        }
    }

    @Override
    public Rate round(Run run, Fleet fleet, Crowd callers, Duration length) throws Exception {
        Crowd.Span span = callers.repeat(length, caller -> switch (step) {
            case READ -> read(fleet, caller, 1);
            case NEAR_READS -> read(fleet, caller, BURST);
            case ASYNC_READS -> readAsync(fleet, caller);
            case READ_OR_WRITE ->
                ThreadLocalRandom.current().nextInt(CALLS_PER_WRITE) == 0
                        ? write(fleet, caller)
                        : read(fleet, caller, 1);
        });
        return Rate.of(span.perSecond(), (double) fleet.takeLoads() / span.operations());
    }

    private int read(Fleet fleet, int caller, int reads) throws InterruptedException {
        for (int i = 0; i < reads; i++) {
            fleet.read(caller, draw());
        }
        return reads;
    }

    private int readAsync(Fleet fleet, int caller) {
        List<Shop> shops = Stream.generate(this::draw).limit(BURST).toList();
        List<CompletableFuture<Shop>> answers =
                fleet.keys(shops).stream().map(fleet.node(caller)::getAsync).toList();
        fleet.check(shops, answers.stream().map(CompletableFuture::join).toList());
        return BURST;
    }

    /** The row stays as it is, since the peers may give an old value for a while, and so could not be checked. */
    private int write(Fleet fleet, int caller) {
        fleet.node(caller).invalidate(fleet.key(draw()));
        return 1;
    }

    private Shop draw() {
        return shop(draws[ThreadLocalRandom.current().nextInt(draws.length)]);
    }

    private Shop shop(long id) {
        return id < kept.size() ? kept.get((int) id) : Shop.of(id, valueBytes);
    }
}
