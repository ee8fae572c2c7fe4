package io.cacheguard.springtests;

import static io.cacheguard.springtests.Threads.giveTime;
import static io.cacheguard.springtests.Threads.inBackground;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitFor;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The two races that show whether a cache is guarded, as parts of scenarios. */
final class Races {

    /** A call of a cached method. */
    interface Read {
        Object on(Node node, Object key, Supplier<Object> body);
    }

    private Races() {}

    /** Sends callers to both nodes for one new key. It sees the distinct results, and then whether there was just one load. */
    static void crowd(Run run, int callers, Read read) {
        Row row = run.row("value");
        CountDownLatch calling = new CountDownLatch(callers);
        CompletableFuture<Void> secondLoad = new CompletableFuture<>();
        AtomicInteger loads = new AtomicInteger();
        Supplier<Object> body = () -> {
            if (loads.incrementAndGet() > 1) {
                secondLoad.complete(null);
            }
            waitFor(calling);
            if (run.fleet().setup() == Setup.STARTER) {
                giveTime(secondLoad);
            } else {
                resultOf(secondLoad);
            }
            return row.read();
        };
        CountDownLatch ready = new CountDownLatch(callers);
        List<CompletableFuture<Object>> calls = IntStream.range(0, callers)
                .mapToObj(caller -> inBackground(() -> {
                    ready.countDown();
                    waitFor(ready);
                    calling.countDown();
                    return read.on(caller % 2 == 0 ? run.first() : run.second(), row.id(), body);
                }))
                .toList();
        run.see(() -> calls.stream().map(Threads::resultOf).distinct().toList());
        run.see(() -> loads.get() == 1 ? "one load" : "many loads");
    }

    /** Lets the write come between a load's query on the first node and its return, and sees a later read on each node. */
    static void overtake(Run run, Read read, Consumer<Row> write) {
        Row row = run.row("old");
        Gate.during(gate -> read.on(run.first(), row.id(), () -> gate.pass(row.read())), () -> write.accept(row));
        run.see(() -> read.on(run.second(), row.id(), row::read));
        run.see(() -> read.on(run.first(), row.id(), row::read));
    }

    /** Overtakes a plain method's load with an eviction on the second node. */
    static void overtake(Run run) {
        overtake(run, MethodStyle.PLAIN::find, row -> run.second().update(row, "new"));
    }
}
