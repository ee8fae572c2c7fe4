package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Expected.withStarter;
import static io.cacheguard.springtests.Threads.PATIENCE;
import static io.cacheguard.springtests.Threads.elsewhere;
import static io.cacheguard.springtests.Threads.giveTime;
import static io.cacheguard.springtests.Threads.inBackground;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitUntil;

import io.reactivex.rxjava3.core.Flowable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class AsynchronousMethodsTest {

    private static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

    @AutoClose
    private static final Comparison TENANT_KEYS =
            Application.of(Carts.class, Drafts.class, Streams.class).compared();

    @AutoClose
    private static final Comparison DECORATED =
            Application.of(TenantDecorator.class).compared();

    @AutoClose
    private static final Comparison NEEDS_A_REQUEST =
            Application.of(RequestDecorator.class).compared();

    /** Fails outside a request, as one does that calls {@code RequestContextHolder.currentRequestAttributes()}. */
    static class RequestDecorator implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            throw new Refusal("no request");
        }
    }

    static class Streams {
        @Cacheable(cacheNames = "shops", key = "#id")
        public Flowable<String> flowable(long id, Flowable<String> body) {
            return body;
        }
    }

    static class Carts {
        private static final String KEY = "T(io.cacheguard.springtests.Tenant).current() + ':' + #id";

        @CacheEvict(cacheNames = "carts", key = KEY)
        public CompletableFuture<String> emptyLater(long id, CompletableFuture<String> work) {
            return work;
        }

        @CacheEvict(cacheNames = "carts", key = KEY)
        public Mono<String> empty(long id, CompletableFuture<String> work) {
            return Mono.fromFuture(work);
        }
    }

    /** Its argument gets an id while the work runs, as a new entity does when it is saved. */
    static class Drafts {
        @CachePut(cacheNames = "shops", key = "T(String).valueOf(#id.get())")
        public Mono<String> create(AtomicReference<Long> id, Mono<String> work) {
            return work;
        }

        @CacheEvict(cacheNames = "shops", key = "#id.get()", condition = "T(java.util.Objects).nonNull(#id.get())")
        public Mono<String> merge(AtomicReference<Long> id, Mono<String> work) {
            return work;
        }
    }

    static class TenantDecorator implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            String tenant = Tenant.current();
            return () -> Tenant.as(tenant, () -> {
                task.run();
                return null;
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "FUTURE_SYNC", "MONO", "MONO_SYNC", "FLUX"})
    void aMethodSeesItsCallersThreadLocalsAndSecurityContext(MethodStyle style) {
        ORDINARY.check(withStarter(Difference.CALLERS_CONTEXT, "alice alice alice", "bob bob bob"), run -> {
            for (String caller : List.of("alice", "bob")) {
                long id = run.row("any").id();
                run.see(() -> resultOf(as(caller, () -> call(run, style, id, AsynchronousMethodsTest::context))));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void aMethodThatRunsAfterAnotherCallersFailureInheritsFromItsOwnCallerAndHasNothingOfTheOthers(MethodStyle style) {
        ORDINARY.check(
                withStarter(Difference.CALLERS_CONTEXT, "Refusal: bob", "alice, and nothing of bob's"),
                run -> callAfterBobsFailure(
                        run,
                        style,
                        () -> INHERITED.get() + (context().contains("bob") ? ", and bob" : ", and nothing of bob's")));
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void aTaskDecoratorCarriesThreadLocalsAcrossAWaitForAnotherCaller(MethodStyle style) {
        DECORATED.check(
                withStarter(Difference.CALLERS_CONTEXT, "Refusal: bob", "alice"),
                run -> callAfterBobsFailure(run, style, Tenant::current));
    }

    /** Lets Alice call while Bob's load of her key runs, and sees Bob's exception and then her result. */
    private static void callAfterBobsFailure(Run run, MethodStyle style, Supplier<String> body) {
        long id = run.row("any").id();
        AtomicReference<CompletableFuture<String>> alice = new AtomicReference<>();
        run.see(() -> Gate.during(
                gate -> as("bob", () -> run.first().shops().find(id, Refusal.body(() -> gate.pass("bob")))), () -> {
                    alice.set(inBackground(() -> resultOf(as("alice", () -> call(run, style, id, body)))));
                    giveTime(alice.get());
                }));
        run.see(() -> resultOf(alice.get()));
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void aMethodThatIsCalledOnAnEventLoopInheritsFromItsCaller(MethodStyle style) {
        ORDINARY.check(withStarter(Difference.CALLERS_CONTEXT, "alice", "bob"), run -> {
            for (String caller : List.of("alice", "bob")) {
                long id = run.row("any").id();
                run.see(() -> onEventLoop(() -> as(caller, () -> call(run, style, id, INHERITED::get))));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void aTaskDecoratorCarriesThreadLocalsFromAnEventLoop(MethodStyle style) {
        DECORATED.check(withStarter(Difference.CALLERS_CONTEXT, "alice", "bob"), run -> {
            for (String caller : List.of("alice", "bob")) {
                long id = run.row("any").id();
                run.see(() -> onEventLoop(() -> as(caller, () -> call(run, style, id, Tenant::current))));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void anEvictionsKeyHasTheCallersTenantWhoeverCompletesTheWork(MethodStyle style) {
        TENANT_KEYS.check(onSpring("full", "miss").but(Difference.CALLERS_CONTEXT, "miss", "full"), run -> {
            long id = run.row("any").id();
            run.second().cache("carts").put("alice:" + id, "full");
            run.second().cache("carts").put("bob:" + id, "full");
            Carts carts = run.first().bean(Carts.class);
            CompletableFuture<String> work = new CompletableFuture<>();
            CompletableFuture<String> emptied = Tenant.as(
                    "alice",
                    () -> style == MethodStyle.FUTURE
                            ? carts.emptyLater(id, work)
                            : carts.empty(id, work).toFuture());
            waitUntil(() -> work.getNumberOfDependents() > 0);
            elsewhere(() -> Tenant.as("bob", () -> work.complete("done")));
            resultOf(emptied);
            run.see(() -> run.second().cached("carts", "alice:" + id));
            run.see(() -> run.second().cached("carts", "bob:" + id));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void anExceptionBeforeTheMethodReturnsIsNotWrapped(MethodStyle style) {
        ORDINARY.check(
                onSpring("ThrowableWrapper").but(Difference.UNWRAPPED_EXCEPTION, "Refusal: bad argument"), run -> {
                    long id = run.row("any").id();
                    run.see(() -> resultOf(call(run, style, id, Refusal.body("bad argument"))));
                });
    }

    @Test
    void aFluxThatItsSubscriberCancelsIsCachedWhole() {
        ORDINARY.check(always(1, List.of(1, 2)), run -> {
            long id = run.row("any").id();
            CompletableFuture<Integer> rest = new CompletableFuture<>();
            run.see(() -> run.first()
                    .shops()
                    .findFlux(id, () -> Flux.just(1).concatWith(Mono.fromFuture(rest, true)))
                    .blockFirst(PATIENCE));
            rest.complete(2);
            if (!run.first().hasStarter()) {
                waitUntil(() -> run.second().cache("shops").get(id) != null);
            }
            run.see(() -> run.second().cached("shops", id));
        });
    }

    @Test
    void aKeyIsMadeFromTheIdThatTheMonoAssigns() {
        TENANT_KEYS.check(always("saved"), run -> {
            long id = run.row("any").id();
            AtomicReference<Long> draft = new AtomicReference<>();
            run.first()
                    .bean(Drafts.class)
                    .create(draft, Mono.just("saved").doOnNext(_ -> draft.set(id)))
                    .block(PATIENCE);
            run.see(() -> run.second().cached("shops", id));
        });
    }

    @Test
    void aConditionSeesTheIdThatTheMonoAssigns() {
        TENANT_KEYS.check(always("new"), run -> {
            Row row = run.row("old");
            run.second().read(row);
            AtomicReference<Long> draft = new AtomicReference<>();
            Mono<String> work = Mono.fromSupplier(() -> row.write("new")).doOnNext(_ -> draft.set(row.id()));
            run.first().bean(Drafts.class).merge(draft, work).block(PATIENCE);
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void aMonoWithSeveralSubscribersAnswersEach() {
        ORDINARY.check(always(List.of("cached")), run -> {
            Row row = run.row("cached");
            run.first().read(row);
            Mono<String> shop = run.first().shops().findMono(row.id(), () -> Mono.just("loaded"));
            run.see(() -> Flux.range(0, 200)
                    .flatMap(_ -> shop.subscribeOn(Schedulers.parallel()).defaultIfEmpty("empty"))
                    .distinct()
                    .collectList()
                    .block(PATIENCE));
        });
    }

    @Test
    void aTaskDecoratorThatNeedsARequestDoesNotFailACallOutsideOne() {
        NEEDS_A_REQUEST.check(always("old", "new"), run -> {
            Row row = run.row("old");
            run.see(() -> MethodStyle.FUTURE.find(run.first(), row.id(), row::read));
            run.see(() ->
                    run.first().shops().updateMono(row.id(), Mono.just("new")).block(PATIENCE));
        });
    }

    @Test
    void aFlowableIsCached() {
        TENANT_KEYS.check(always(List.of("value"), List.of("value")), run -> {
            Row row = run.row("value");
            run.see(() -> run.first()
                    .bean(Streams.class)
                    .flowable(row.id(), Flowable.fromSupplier(row::read))
                    .toList()
                    .blockingGet());
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    /** Calls an asynchronous method that computes its result before it returns. */
    private static CompletableFuture<String> call(Run run, MethodStyle style, long key, Supplier<String> body) {
        Shops shops = run.first().shops();
        return switch (style) {
            case FUTURE -> shops.findFuture(key, () -> CompletableFuture.completedFuture(body.get()));
            case FUTURE_SYNC -> shops.findFutureSync(key, () -> CompletableFuture.completedFuture(body.get()));
            case MONO -> shops.findMono(key, () -> Mono.just(body.get())).toFuture();
            case MONO_SYNC ->
                shops.findMonoSync(key, () -> Mono.just(body.get())).toFuture();
            case FLUX ->
                shops.findFlux(key, () -> Flux.just(body.get())).single().toFuture();
            default -> throw new IllegalArgumentException(style.name());
        };
    }

    private static String onEventLoop(Supplier<CompletableFuture<String>> call) {
        return Mono.fromFuture(call).subscribeOn(Schedulers.parallel()).block(PATIENCE);
    }

    private static <T> T as(String caller, Supplier<T> work) {
        INHERITED.set(caller);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(caller, "unused"));
        try {
            return Tenant.as(caller, work);
        } finally {
            INHERITED.remove();
            SecurityContextHolder.clearContext();
        }
    }

    private static String context() {
        var user = SecurityContextHolder.getContext().getAuthentication();
        return Tenant.current() + " " + INHERITED.get() + " " + (user == null ? "nobody" : user.getName());
    }
}
