package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Threads.PATIENCE;
import static io.cacheguard.springtests.Threads.elsewhere;
import static io.cacheguard.springtests.Threads.giveTime;
import static io.cacheguard.springtests.Threads.inBackground;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitFor;
import static io.cacheguard.springtests.Threads.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Slow methods and their callers. A method here lasts until all the others have begun, so a scenario cannot end if the starter
 * queues or refuses any of them, however long their real counterparts would take.
 */
class WaitingTest {

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "SYNC", "FUTURE", "MONO", "SUSPEND"})
    void aCallerGetsItsOwnResultAndNotTheExceptionOfTheOneItWaitedFor(MethodStyle style) {
        ORDINARY.check(always("Refusal: bob's token has expired", "for alice"), run -> {
            long id = run.row("any").id();
            AtomicReference<CompletableFuture<Object>> alice = new AtomicReference<>();
            run.see(() -> Gate.during(
                    gate -> style.find(run.first(), id, Refusal.body(() -> gate.pass("bob's token has expired"))),
                    () -> {
                        alice.set(inBackground(() -> style.find(run.first(), id, () -> "for alice")));
                        giveTime(alice.get());
                    }));
            run.see(() -> resultOf(alice.get()));
        });
    }

    @Test
    void aResultThatUnlessRejectsIsNotHandedToTheCallersWhoWaited() {
        ORDINARY.check(always("draft", "for alice"), run -> {
            long id = run.row("any").id();
            Shops shops = run.first().shops();
            AtomicReference<CompletableFuture<String>> alice = new AtomicReference<>();
            run.see(() -> Gate.during(gate -> shops.findUnlessDraft(id, () -> gate.pass("draft")), () -> {
                alice.set(inBackground(() -> shops.findUnlessDraft(id, () -> "for alice")));
                giveTime(alice.get());
            }));
            run.see(() -> resultOf(alice.get()));
        });
    }

    @Test
    void twoHundredSlowKeysLoadAtOnce() {
        ORDINARY.check(always(200), run -> {
            long id = run.row("any").id();
            CountDownLatch running = new CountDownLatch(200);
            List<CompletableFuture<String>> calls = IntStream.range(0, 200)
                    .mapToObj(i -> inBackground(() ->
                            run.first().shops().find(id + "/" + i, () -> whenAllRun(running, "" + i))))
                    .toList();
            run.see(() -> calls.stream().map(Threads::resultOf).distinct().count());
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flatMapOverTwoHundredSlowKeysAnswersAll(boolean onEventLoop) {
        ORDINARY.check(always(200), run -> {
            long id = run.row("any").id();
            AtomicInteger running = new AtomicInteger();
            CompletableFuture<Void> allRun = new CompletableFuture<>();
            Function<Integer, Mono<Integer>> slow = i -> {
                if (running.incrementAndGet() == 200) {
                    allRun.complete(null);
                }
                return Mono.fromFuture(allRun, true).thenReturn(i);
            };
            run.see(() -> Flux.range(0, 200)
                    .subscribeOn(onEventLoop ? Schedulers.parallel() : Schedulers.immediate())
                    .flatMap(i -> run.first().shops().findMono(id + "/" + i, () -> slow.apply(i)))
                    .distinct()
                    .count()
                    .block(PATIENCE));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "SYNC", "MONO"})
    void threeCallersOfAMethodThatOutlastsTheWaitAreAllAnswered(MethodStyle style) {
        ORDINARY.check(always(List.of("report", "report", "report")), run -> {
            long id = run.row("any").id();
            CountDownLatch running = new CountDownLatch(3);
            List<CompletableFuture<Object>> calls = Stream.of(run.first(), run.first(), run.second())
                    .map(node -> inBackground(() -> style.find(node, id, () -> whenAllRun(running, "report"))))
                    .toList();
            run.see(() -> calls.stream().map(Threads::resultOf).toList());
        });
    }

    @Test
    void aCallerThatHoldsALockWhichTheRunningMethodNeedsGoesOn() {
        ORDINARY.check(always("value", "value"), run -> {
            Row row = run.row("value");
            ReentrantLock lock = new ReentrantLock();
            Callable<String> read = () -> run.first().shops().find(row.id(), () -> holding(lock, row::read));
            CompletableFuture<String> blocked = elsewhere(() -> holding(lock, () -> {
                CompletableFuture<String> other = inBackground(read);
                waitUntil(lock::hasQueuedThreads);
                run.see(read);
                return other;
            }));
            run.see(() -> resultOf(blocked));
        });
    }

    @Test
    void aMethodThatReadsItsOwnKeyGoesOn() {
        ORDINARY.check(always("value", 1), run -> {
            Row row = run.row("value");
            run.see(() -> elsewhere(
                    () -> run.first().shops().find(row.id(), () -> run.first().read(row))));
            run.see(row::reads);
        });
    }

    @Test
    void monosThatNeverAnswerLeaveNothingHeldOnceTheirCallersGiveUp() {
        ORDINARY.check(always("answer", "answer", "answer"), run -> {
            long id = run.row("any").id();
            Shops shops = run.first().shops();
            abandonMonos(shops, id, 32);

            // Less than the 4 s for which an abandoned load that still led its key would keep this one waiting.
            Duration soon = Duration.ofSeconds(3);
            run.see(() -> shops.findMono(id + "/0", () -> Mono.just("answer"))
                    .toFuture()
                    .get(soon.toMillis(), MILLISECONDS));
            run.see(() -> shops.findMono(id, () -> Mono.just("answer")).block(PATIENCE));
            run.see(() -> run.second().cached("shops", id + "/0"));
        });
    }

    /** Subscribes to so many keys' methods that never answer, and cancels each once all have begun, as a timeout does. */
    static void abandonMonos(Shops shops, long id, int count) {
        CountDownLatch running = new CountDownLatch(count);
        Mono<String> silent = Mono.<String>never().doOnSubscribe(_ -> running.countDown());
        List<Disposable> callers = IntStream.range(0, count)
                .mapToObj(i -> shops.findMono(id + "/" + i, () -> silent).subscribe())
                .toList();
        waitFor(running);
        callers.forEach(Disposable::dispose);
    }

    @Test
    void anEndlessFluxFlowsToEachOfItsCallers() {
        ORDINARY.check(always(List.of(1, 2, 3), List.of(1, 2), "miss"), run -> {
            long id = run.row("any").id();
            Supplier<Flux<Integer>> endless = () -> Flux.just(1, 2, 3).concatWith(Flux.never());
            List<Integer> received = new CopyOnWriteArrayList<>();
            Disposable listener = run.first().shops().findFlux(id, endless).subscribe(received::add);
            waitUntil(() -> received.size() == 3);
            run.see(() -> received);
            run.see(() -> run.second()
                    .shops()
                    .findFlux(id, endless)
                    .take(2)
                    .collectList()
                    .block(PATIENCE));
            listener.dispose();
            run.see(() -> run.second().cached("shops", id));
        });
    }

    @Test
    void aFluxWhoseSubscriberReadsTheSameKeyGoesOn() {
        ORDINARY.check(always(List.of(2, 2)), run -> {
            long id = run.row("any").id();
            Supplier<Flux<String>> all = () ->
                    run.first().shops().findFlux(id, () -> Flux.just("a", "b").delayElements(Duration.ofMillis(20)));
            // Sooner than a caller gives up waiting for another's load.
            run.see(() ->
                    all.get().concatMap(_ -> all.get().count()).collectList().block(Duration.ofSeconds(3)));
        });
    }

    private static String whenAllRun(CountDownLatch running, String result) {
        running.countDown();
        waitFor(running);
        return result;
    }

    private static <T> T holding(ReentrantLock lock, Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
