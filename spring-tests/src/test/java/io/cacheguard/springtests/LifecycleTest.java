package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.cache.CacheManager;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ContextClosedEvent;

/** Writes of a node that is starting or closing, as a node that keeps running sees them. */
class LifecycleTest {

    @AutoClose
    private static final Comparison HOOKED =
            Application.of(Node.Caching.class, Hooks.class).compared();

    enum Moment {
        POST_CONSTRUCT,
        SINGLETONS_READY,
        CLOSED_EVENT,
        LIFECYCLE_STOP,
        PRE_DESTROY
    }

    /** What a node is to do at each moment. */
    interface Script {
        void at(Moment moment, Shops shops, CacheManager caches);
    }

    /** Comes after {@code @EnableCaching}, so that Spring's interceptor is ready before its bean is told that all are. */
    @Configuration(proxyBeanMethods = false)
    static class Hooks {
        @Bean
        Hook hook(Optional<Script> script, Shops shops, CacheManager caches) {
            return new Hook(moment -> script.ifPresent(steps -> steps.at(moment, shops, caches)));
        }
    }

    static class Hook implements SmartInitializingSingleton, SmartLifecycle, ApplicationListener<ContextClosedEvent> {
        private final Consumer<Moment> reached;
        private volatile boolean running;

        Hook(Consumer<Moment> reached) {
            this.reached = reached;
        }

        @PostConstruct
        void constructed() {
            reached.accept(Moment.POST_CONSTRUCT);
        }

        @Override
        public void afterSingletonsInstantiated() {
            reached.accept(Moment.SINGLETONS_READY);
        }

        @Override
        public void start() {
            running = true;
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public void onApplicationEvent(ContextClosedEvent event) {
            reached.accept(Moment.CLOSED_EVENT);
        }

        @Override
        public void stop() {
            running = false;
            reached.accept(Moment.LIFECYCLE_STOP);
        }

        @PreDestroy
        void destroyed() {
            reached.accept(Moment.PRE_DESTROY);
        }
    }

    @Test
    void aPutInPostConstructIsAHit() {
        HOOKED.check(always("warm", "warm"), run -> {
            Row row = run.row("cold");
            Script warmUp = (moment, _, caches) -> {
                if (moment == Moment.POST_CONSTRUCT) {
                    caches.getCache("shops").put(row.id(), "warm");
                }
            };
            try (Node started = run.fleet().startAnother(warmUp)) {
                run.seeRead(started, row);
                run.seeRead(run.second(), row);
            }
        });
    }

    @Test
    void evictionsFromASmartInitializingSingletonAreHeard() {
        HOOKED.check(always("new", "new"), run -> evictAt(run, Moment.SINGLETONS_READY));
    }

    @Test
    void evictionsWhileTheContextBeginsToCloseAreHeard() {
        HOOKED.check(
                always("new", "new", "new", "new"), run -> evictAt(run, Moment.CLOSED_EVENT, Moment.LIFECYCLE_STOP));
    }

    @Test
    void evictionsWhileBeansAreDestroyedAreHeard() {
        HOOKED.check(
                onSpring("old", "old").but(Difference.EVICTION_AT_SHUTDOWN, "new", "new"),
                run -> evictAt(run, Moment.PRE_DESTROY));
    }

    /** Starts and closes a node that evicts at each moment, by annotation and directly, and sees a read of each key. */
    private static void evictAt(Run run, Moment... moments) {
        Map<Moment, List<Row>> rows = new EnumMap<>(Moment.class);
        for (Moment moment : moments) {
            rows.put(moment, List.of(run.row("old"), run.row("old")));
            rows.get(moment).forEach(run.second()::read);
            rows.get(moment).forEach(row -> row.write("new"));
        }
        Script evictions = (moment, shops, caches) -> {
            if (rows.containsKey(moment)) {
                shops.update(rows.get(moment).get(0).id(), () -> {});
                caches.getCache("shops").evict(rows.get(moment).get(1).id());
            }
        };
        run.fleet().startAnother(evictions).close();
        rows.values().stream().flatMap(List::stream).forEach(row -> run.seeRead(run.second(), row));
    }
}
