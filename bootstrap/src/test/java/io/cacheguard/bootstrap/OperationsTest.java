package io.cacheguard.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.bootstrap.MonitoringFiles.Query;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.testkit.server.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The endpoint and the meters, over HTTP, on a service with Redis and an outbox. */
final class OperationsTest {
    private static final String ENDPOINT = "/actuator/cacheguard";
    private static final AtomicInteger CACHES = new AtomicInteger();

    private static RedisServer redis;
    private static Node node;
    private static Caller api;

    /** Taken before any request, since an alert needs its series from the start. */
    private static Scrape firstScrape;

    private final Map<String, String> origin = new ConcurrentHashMap<>();
    private final String name = "Words/v" + CACHES.incrementAndGet();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        node = Node.start(
                "spring.profiles.active=setnx",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port());
        api = node.caller();
        firstScrape = scrape();
    }

    @AfterAll
    static void stop() {
        node.close();
        redis.close();
    }

    @BeforeEach
    void awaitRedis() {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> guards().status().trusted()
                        && overview().at("/store/up").booleanValue());
    }

    @ParameterizedTest
    @MethodSource({"io.cacheguard.bootstrap.MonitoringFiles#alerts", "io.cacheguard.bootstrap.MonitoringFiles#dashboard"
    })
    void theAlertsAndTheDashboardUseOnlyWhatIsScraped(Query query) {
        assertThat(firstScrape.unknownIn(query.text(), query.labelsShown())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "loads_total, load_total, cacheguard_load_total",
        "result=~, reslt=~, reslt",
        "failure, failed, failed",
        "'job, cache', 'job, cache, nam', nam",
        "'job, cache', job, cache"
    })
    void thatCheckFindsAMisspelling(String right, String wrong, String found) {
        String query =
                "sum by (job, cache) (rate(cacheguard_loads_total{result=~\".+\", result=\"failure\"}[5m])) > 0.5";

        assertThat(firstScrape.unknownIn(query, List.of("cache"))).isEmpty();
        assertThat(firstScrape.unknownIn(query.replace(right, wrong), List.of("cache")))
                .containsExactly(found);
    }

    @Test
    void theManualListsTheMetersThatThereAre() throws IOException {
        List<String> listed = Pattern.compile("(?m)^\\| `(cache\\w*\\.[a-z.]+)`")
                .matcher(Files.readString(Path.of("..", "docs", "operations.md")))
                .results()
                .map(row -> row.group(1))
                .toList();

        assertThat(node.context().getBean(MeterRegistry.class).getMeters())
                .extracting(meter -> meter.getId().getName())
                .filteredOn(meter -> meter.startsWith("cache") && !meter.startsWith("cacheguard.loader"))
                .hasSameElementsAs(listed);
    }

    @Test
    void theOverviewDescribesTheCluster() {
        JsonNode overview = overview();

        assertThat(overview.at("/nodes/0/node")).isEqualTo(overview.required("node"));
        assertThat(overview.at("/nodes/0/self").booleanValue()).isTrue();
        assertThat(overview.at("/nodes/0/leaseMillis").longValue()).isBetween(0L, 1000L);
        assertThat(overview.at("/store/name").stringValue()).isEqualTo("RedisStore");
        assertThat(overview.at("/lock/name").stringValue()).containsIgnoringCase("setnx");
        assertThat(overview.required("outbox")).hasToString("{\"up\":true,\"backlog\":0}");
        assertThat(overview().required("uptimeMillis").longValue())
                .isGreaterThanOrEqualTo(overview.required("uptimeMillis").longValue())
                .isPositive();
    }

    @Test
    void theOverviewAndTheScrapeCountTheSameReadsAndLoads() {
        CacheGuard<String, String> words = words();
        origin.put("hot", "value");
        assertThat(cache(name).required("hottestKeys")).isEmpty();

        IntStream.range(0, 50).forEach(i -> words.get("hot"));
        assertThatThrownBy(() -> words.get("broken")).isInstanceOf(LoadFailedException.class);

        JsonNode cache = cache(name);
        Scrape scrape = scrape();
        assertThat(cache.required("answers")
                        .valueStream()
                        .mapToLong(JsonNode::longValue)
                        .sum())
                .isEqualTo(50);
        assertThat(cache.at("/answers/near").doubleValue())
                .isPositive()
                .isEqualTo(scrape.value("cacheguard_answers_total", Map.of("cache", name, "source", "near")));
        assertThat(cache.at("/loads/count").longValue()).isEqualTo(2);
        assertThat(cache.at("/loads/failed").longValue()).isOne();
        assertThat(scrape.value("cacheguard_load_time_seconds_count", Map.of("cache", name)))
                .isEqualTo(2);
        assertThat(cache.at("/loads/recentMaxMillis").doubleValue())
                .isPositive()
                .isLessThan(cache.at("/loads/totalMillis").doubleValue());
        assertThat(cache.at("/hottestKeys/0/key").stringValue()).isEqualTo("hot");
        assertThat(cache.at("/policy/ttl").stringValue()).isEqualTo("PT30M");
        assertThat(cache.has("filter")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"42", "a/b/../c.json", "100% & more + less", " spaced ", "", "a,b;c=d?#", "<b>\"é🙂\"</b>\n"})
    void anyKeyCanBeWarmedInspectedAndInvalidated(String key) {
        CacheGuard<String, String> words = words();
        origin.put(key, "old");
        assertThat(entries(key)).isEmpty();

        JsonNode warmed = post("warm", "cache", name, "key", key).expect(200).json();
        assertThat(warmed.at("/entries/0/value").stringValue()).isEqualTo("old");
        origin.put(key, "new");
        assertThat(words.get(key)).contains("old");
        assertThat(entries(key).at("/0/expiresInMillis").longValue()).isPositive();

        post("invalidate", "cache", name, "key", key).expect(204);
        assertThat(entries(key)).isEmpty();
        assertThat(words.get(key)).contains("new");
    }

    @Test
    void clearingForgetsAnAbsenceAndTakesNamesAsPeopleTypeThem() {
        CacheGuard<String, String> words = words();
        assertThat(post("warm", "cache", name, "key", "k")
                        .json()
                        .at("/entries/0/absent")
                        .booleanValue())
                .isTrue();
        origin.put("k", "there");

        post("CLEAR", "cache", " " + name.toUpperCase(Locale.ROOT) + " ").expect(204);

        assertThat(words.get("k")).contains("there");
    }

    @Test
    void aRebuiltFilterKnowsRowsThatWereImported() {
        guards().define(name, String.class, String.class)
                .keyFilter(sink -> origin.keySet().forEach(sink))
                .build(key -> Optional.ofNullable(origin.get(key)));
        await().until(() -> cache(name).at("/filter/ready").booleanValue());
        origin.putAll(Map.of("a", "1", "b", "2"));

        post("rebuild-filter", "cache", name).expect(204);

        await().atMost(Duration.ofSeconds(30))
                .until(() -> cache(name).at("/filter/keys").longValue() == 2);
    }

    @Test
    void switchesChangeOneByOneAndGoBackToTheirSettings() {
        CacheGuard<String, String> words = words();
        origin.put("k", "old");
        words.get("k");
        origin.put("k", "new");

        post("switches", "cache", name, "bypass", " TRUE ").expect(200);
        assertThat(words.get("k")).contains("new");
        assertThat(scrape().value("cacheguard_bypass", Map.of("cache", name))).isOne();
        assertThat(post("switches", "cache", name, "audit", "2.5 %", "concurrentLoads", "3")
                        .expect(200)
                        .json())
                .hasToString(
                        "{\"audit\":0.025,\"bypass\":true,\"concurrentLoads\":3,\"overridden\":[\"audit\",\"bypass\",\"concurrentLoads\"]}");

        post("switches", "cache", name, "bypass", "Default", "concurrentLoads", "default")
                .expect(200);
        assertThat(cache(name).required("switches"))
                .hasToString("{\"audit\":0.025,\"bypass\":false,\"concurrentLoads\":32,\"overridden\":[\"audit\"]}");
    }

    @Test
    void theAuditNamesAKeyThatWasWrittenBehindTheGuardsBack() {
        CacheGuard<String, String> words = words();
        origin.put("k", "old");
        post("warm", "cache", name, "key", "k").expect(200);
        origin.put("k", "new");

        post("switches", "cache", name, "audit", "1").expect(200);

        await().atMost(Duration.ofSeconds(30)).until(() -> {
            words.get("k");
            return cache(name).at("/audit/mismatches").longValue() == 1;
        });
        assertThat(cache(name).at("/audit/mismatchedKeys")).hasToString("[\"k\"]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clear      | {"cache": "shop"}                           | 404 | no cache named 'shop'
            flush      | {"cache": "shops"}                          | 404 | no action 'flush'
            clear      | {}                                          | 400 | 'cache' is missing
            clear      | {"cache": "shops", "key": "1"}              | 400 | takes no key
            invalidate | {"cache": "shops", "kee": "1"}              | 400 | 'key' is missing
            invalidate | {"cache": "shops", "key": 1}                | 400 | key
            warm       | {"cache": "shops", "key": "one"}            | 400 | of type Long
            switches   | {"cache": "shops", "bypas": "true"}         | 400 | at least one of
            switches   | {"cache": "shops", "bypass": "maybe"}       | 400 | bypass must be true or false
            switches   | {"cache": "shops", "audit": "NaN"}          | 400 | audit must be a share
            switches   | {"cache": "shops", "audit": "150%"}         | 400 | audit must be
            switches   | {"cache": "shops", "concurrentLoads": "0"}  | 400 | concurrentLoads must be at least 1
            switches   | {"cache": "shops", "concurrentLoads": "1.5"}| 400 | concurrentLoads must be a whole number
            """)
    void aBadChangeIsRefusedWithItsReason(String action, String body, int status, String reason) {
        api.post(ENDPOINT + "/" + action, body).expectProblem(status, reason);

        assertThat(cache("shops").at("/switches/overridden")).isEmpty();
    }

    @Test
    void aGetChangesNothingAndExplainsWhatItCannotFind() {
        api.get(ENDPOINT + "/clear?cache=shops").expectProblem(404, "take a POST");
        api.get(ENDPOINT + "/entry?cache=nothing&key=1").expectProblem(404, "no cache named 'nothing'");
        api.get(ENDPOINT + "/entry?cache=shops").expectProblem(400, "'key' is missing");
    }

    @Test
    void whatACacheCannotDoIsExplained() {
        words();

        post("rebuild-filter", "cache", name).expectProblem(400, "no key filter");
        assertThat(post("warm", "cache", name, "key", "broken").expect(503).body())
                .contains("no origin");
    }

    @Test
    void withRedisFrozenTheOverviewAndTheScrapeSaySoWithoutWaitingForIt() {
        redis.freeze();
        try {
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> !overview().at("/store/up").booleanValue());
            assertThat(scrape().value("cacheguard_backend_up", Map.of("backend", "store")))
                    .isZero();
            assertThat(quickestOfFive(OperationsTest::overview)).isLessThan(CacheGuards.DEFAULT_BACKEND_TIMEOUT);
            assertThat(quickestOfFive(OperationsTest::scrape)).isLessThan(CacheGuards.DEFAULT_BACKEND_TIMEOUT);

            api.get(ENDPOINT + "/entry?cache=shops&key=1").expectProblem(503, "store");
            post("switches", "cache", "shops", "bypass", "true").expectProblem(503, "store");

            api.put("/shops/1", Caller.shop("Written meanwhile")).expect(200);
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> overview().at("/outbox/backlog").intValue() == 1);
            assertThat(scrape().value("cacheguard_outbox_backlog", Map.of())).isOne();
        } finally {
            redis.thaw();
        }
        await().atMost(Duration.ofSeconds(30))
                .until(() -> scrape().value("cacheguard_outbox_relayed_total", Map.of()) > 0
                        && overview().at("/outbox/backlog").intValue() == 0);
    }

    private CacheGuard<String, String> words() {
        return guards().define(name, String.class, String.class).build(key -> {
            if (key.equals("broken")) {
                throw new IOException("no origin");
            }
            return Optional.ofNullable(origin.get(key));
        });
    }

    private JsonNode entries(String key) {
        String query = "?cache=%s&key=%s".formatted(URLEncoder.encode(name, UTF_8), URLEncoder.encode(key, UTF_8));
        return api.get(ENDPOINT + "/entry" + query).expect(200).json().required("entries");
    }

    private static Reply post(String action, String... namesAndValues) {
        Map<String, String> body = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            body.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return api.post(ENDPOINT + "/" + action, JsonMapper.shared().writeValueAsString(body));
    }

    private static JsonNode cache(String name) {
        return overview()
                .required("caches")
                .valueStream()
                .filter(cache -> cache.required("name").stringValue().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static JsonNode overview() {
        return api.get(ENDPOINT).expect(200).json();
    }

    private static Scrape scrape() {
        return new Scrape(api.get("/actuator/prometheus").expect(200).body());
    }

    private static CacheGuards guards() {
        return node.context().getBean(CacheGuards.class);
    }

    private static Duration quickestOfFive(Runnable call) {
        long quickest = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            long start = System.nanoTime();
            call.run();
            quickest = Math.min(quickest, System.nanoTime() - start);
        }
        return Duration.ofNanos(quickest);
    }
}
