package io.cacheguard.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.spring.notes.Note;
import io.cacheguard.spring.notes.Notes;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** An ordinary web application: open-in-view is on, and the loader is {@code repository::findById}. */
@SpringBootTest(
        classes = OpenInViewTest.Application.class,
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "cacheguard.store=local",
            "server.address=127.0.0.1",
            "spring.flyway.enabled=false",
            "spring.data.redis.repositories.enabled=false"
        })
final class OpenInViewTest {

    private static final AtomicInteger IDS = new AtomicInteger();

    @Autowired
    private Application application;

    @Autowired
    private Notes notes;

    @Autowired
    private CacheGuard<Integer, Note> cache;

    @Autowired
    private PlatformTransactionManager manager;

    @LocalServerPort
    private int port;

    @Test
    void aRequestFillsTheCacheWithEveryKeyThatItReads() {
        // Until the roster is older than the request, it cannot tell that nothing was written meanwhile.
        await().untilAsserted(() -> {
            int unrelated = newNote();
            int first = newNote();
            int second = newNote();
            int inTransaction = newNote();

            request(() -> {
                assertThat(notes.findById(unrelated)).isPresent();
                return text(first)
                        + text(second)
                        + WatchedTransactions.reading(manager).execute(status -> text(inTransaction));
            });

            assertThat(new Integer[] {first, second, inTransaction})
                    .allSatisfy(id -> assertThat(cache.answer(id).source()).isNotEqualTo(Source.ORIGIN));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"no transaction", "read-only", "read-write"})
    void anEntityThatWasReadBeforeAWriteIsNotCached(String scope) {
        int id = newNote();

        String seen = request(() -> {
            assertThat(notes.findById(id)).isPresent();
            rewriteElsewhere(id);
            return switch (scope) {
                case "read-only" -> WatchedTransactions.reading(manager).execute(status -> text(id));
                case "read-write" -> WatchedTransactions.writing(manager).execute(status -> text(id));
                default -> text(id);
            };
        });

        assertThat(seen).as("what the request's own context holds").isEqualTo("old");
        assertThat(request(() -> text(id))).isEqualTo("new");
    }

    @Test
    void norIsItWhenTheRequestGoesOnInAnotherThread() {
        int id = newNote();
        application.handler = () -> {
            assertThat(notes.findById(id)).isPresent();
            rewriteElsewhere(id);
            return () -> text(id);
        };

        assertThat(get("/later")).isEqualTo("old");
        assertThat(text(id)).isEqualTo("new");
    }

    @Test
    void aChangeThatIsNeverSavedIsNotCached() {
        int id = newNote();

        String seen = request(() -> {
            notes.findById(id).orElseThrow().text = "draft";
            return text(id);
        });

        assertThat(seen).isEqualTo("draft");
        assertThat(text(id)).isEqualTo("old");
    }

    private int newNote() {
        return notes.save(Note.of(IDS.incrementAndGet(), "old")).id;
    }

    private void rewriteElsewhere(int id) {
        CompletableFuture.runAsync(() -> {
                    notes.save(Note.of(id, "new"));
                    cache.invalidate(id);
                })
                .orTimeout(10, SECONDS)
                .join();
    }

    private String text(int id) {
        return cache.get(id).orElseThrow().text;
    }

    private String request(Callable<String> handler) {
        application.handler = () -> handler;
        return get("/now");
    }

    private String get(String path) {
        return RestClient.create("http://127.0.0.1:" + port)
                .get()
                .uri(path)
                .retrieve()
                .body(String.class);
    }

    @EnableAutoConfiguration
    @RestController
    static class Application {

        volatile Supplier<Callable<String>> handler;

        @Bean
        CacheGuard<Integer, Note> cache(CacheGuards guards, Notes repository) {
            return guards.define("notes", Integer.class, Note.class).build(repository::findById);
        }

        @GetMapping("/now")
        String now() throws Exception {
            return handler.get().call();
        }

        @GetMapping("/later")
        Callable<String> later() {
            return handler.get();
        }
    }
}
