package io.cacheguard.system.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** What two nodes that share a store make of each other's values and keys. */
abstract class ValuesAndKeysContract {

    private static final String CACHE = "things";
    private static final AtomicBoolean TRIPPED = new AtomicBoolean();

    record Person(String name, LocalDate born) {}

    record Order(
            List<Person> buyers,
            List<String> none,
            Map<String, Long> empty,
            Instant placed,
            ZonedDateTime due,
            Duration grace,
            BigDecimal total) {}

    record Arguments(String first, String second) {}

    static final class Account {
        String owner = "Ann";
        transient String session;
    }

    record Tripwire(String padding) {
        Tripwire {
            TRIPPED.set(true);
        }
    }

    record Node(CacheGuards guards, CacheStore store) {}

    private final AtomicInteger loads = new AtomicInteger();
    private final String namespace = UUID.randomUUID().toString();
    private Node first;
    private Node second;

    private final List<CacheEvent> events = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** Starts a node, by way of {@link #node}, that shares its entries with the others in the namespace. */
    abstract Node join(String namespace);

    final Node node(CacheStore store, LockProvider locks) {
        opened.push(store);
        opened.push(locks);
        // On a busy machine, a timeout would count as an outage and cost a load.
        CacheGuards guards = CacheGuards.builder(store, locks)
                .backendTimeout(Duration.ofSeconds(20))
                .listener(events::add)
                .build();
        opened.push(guards);
        return new Node(guards, store);
    }

    @BeforeEach
    void startNodes() {
        first = join(namespace);
        second = join(namespace);
    }

    @AfterEach
    void closeEverything() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @Test
    void aSetOfRecordsIsEqualOnAnotherNode() {
        assertEqualOnBoth(
                new ValueType<Set<Person>>() {}, Set.of(new Person("Ann", LocalDate.EPOCH), new Person("Ben", null)));
    }

    @Test
    void aStreamsListIsEqualOnAnotherNode() {
        assertEqualOnBoth(
                new ValueType<List<Long>>() {}, Stream.of(1L, null, 3L).toList());
    }

    @Test
    void anEmptyCollectionIsAValueAndNoAbsence() {
        assertEqualOnBoth(new ValueType<List<Person>>() {}, Collections.emptyList());
    }

    @Test
    void timesAndDecimalsAreEqualOnAnotherNode() {
        Instant placed = Instant.parse("2024-10-27T01:30:00.123456789Z");
        assertEqualOnBoth(
                new ValueType<Order>() {},
                new Order(
                        List.of(new Person("Ann", LocalDate.MAX)),
                        List.of(),
                        Map.of(),
                        placed,
                        placed.atZone(ZoneId.of("Europe/Berlin")),
                        Duration.ofNanos(1),
                        new BigDecimal("19.900")));
    }

    @Test
    void absentEmptyAndTheWordNullAreThreeResultsEachLoadedOnce() {
        Map<Long, String> rows = Map.of(1L, "", 2L, "null");

        for (CacheGuard<Long, String> cache : onBoth(Long.class, new ValueType<String>() {}, rows::get)) {
            for (int read = 0; read < 2; read++) {
                assertThat(cache.get(0L)).isEmpty();
                assertThat(cache.get(1L)).contains("");
                assertThat(cache.get(2L)).contains("null");
            }
        }
        assertThat(loads).hasValue(3);
    }

    static Stream<String> changedClasses() {
        return Stream.of(
                "public record Shop(long price, Part part, int stars) { public static Shop of(long n) { return new Shop(n, new Part(1), 5); } } record Part(int size) {}",
                "public record Shop(long price) { public static Shop of(long n) { return new Shop(n); } }",
                "public record Shop(double price, Part part) { public static Shop of(long n) { return new Shop(n + 0.5, new Part(1)); } } record Part(int size) {}",
                "public record Shop(long price, Part part) { public static Shop of(long n) { return new Shop(n, new Part(1.5)); } } record Part(double size) {}");
    }

    @ParameterizedTest
    @MethodSource("changedClasses")
    void twoVersionsOfAClassKeepTheirOwnEntriesAndShareInvalidations(String changed, @TempDir Path directory)
            throws Exception {
        Deployment older = deploy(
                directory,
                "public record Shop(long price, Part part) { public static Shop of(long n) { return new Shop(n, new Part(1)); } } record Part(int size) {}");
        Deployment newer = deploy(directory, changed);
        AtomicInteger price = new AtomicInteger();
        List<CacheGuard<Long, Object>> caches = List.of(shops(first, older, price), shops(second, newer, price));

        for (CacheGuard<Long, Object> writer : caches) {
            price.incrementAndGet();
            writer.invalidate(1L);
            for (int read = 0; read < 5; read++) {
                assertThat(caches.get(0).get(1L)).contains(older.of(price.get()));
                assertThat(caches.get(1).get(1L)).contains(newer.of(price.get()));
            }
            assertThat(loads).hasValue(2 * price.get());
        }

        // New nodes have nothing but the store to go by.
        assertThat(shops(join(namespace), older, price).get(1L)).contains(older.of(price.get()));
        assertThat(shops(join(namespace), newer, price).get(1L)).contains(newer.of(price.get()));
        assertThat(loads).hasValue(2 * price.get());
    }

    /** The declared type is the same in both deployments, so only the bytes can tell them apart. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "record Kiosk(long stars, long price) implements Shop { Kiosk(long n) { this(5, n); } }",
                "record Kiosk(double price, long stars) implements Shop { Kiosk(long n) { this(n, 5); } }"
            })
    void twoVersionsOfASubtypeKeepTheirOwnEntries(String changed, @TempDir Path directory) throws Exception {
        String shop = "public interface Shop { static Shop of(long n) { return new Kiosk(n); } } ";
        Deployment older = deploy(
                directory,
                shop + "record Kiosk(long price, long stars) implements Shop { Kiosk(long n) { this(n, 5); } }");
        Deployment newer = deploy(directory, shop + changed);
        ValueCodec<Object> olderCodec = new FieldCodecs().forType(older.type());
        ValueCodec<Object> newerCodec = new FieldCodecs().forType(newer.type());
        byte[] bytes = olderCodec.encode(older.of(1));

        assertThat(newerCodec.schema()).isEqualTo(olderCodec.schema());
        assertThat(olderCodec.recognizes(bytes, 0, bytes.length)).isTrue();
        assertThat(newerCodec.recognizes(bytes, 0, bytes.length)).isFalse();

        AtomicInteger price = new AtomicInteger(1);
        assertThat(shops(first, older, price).get(1L)).contains(older.of(1));
        assertThat(shops(second, newer, price).get(1L)).contains(newer.of(1));
        await().until(() -> stored("1")
                .filter(both -> both.indexOf("#Kiosk") < both.lastIndexOf("#Kiosk"))
                .isPresent());
        assertThat(shops(join(namespace), older, price).get(1L)).contains(older.of(1));
        assertThat(shops(join(namespace), newer, price).get(1L)).contains(newer.of(1));
        assertThat(loads).hasValue(2);
    }

    @Test
    void aKeyWhoseComponentsChangedPlacesDoesNotGetAnotherKeysValue(@TempDir Path directory) throws Exception {
        String source =
                "public record Shop(long %s, long %s) { public static Shop of(long n) { return new Shop(n, 2); } }";
        Deployment older = deploy(directory, source.formatted("tenant", "id"));
        Deployment newer = deploy(directory, source.formatted("id", "tenant"));
        ValueType<String> text = new ValueType<>() {};

        assertThat(define(first, older.type(), text, Object::toString).get(older.of(1)))
                .contains("Shop[tenant=1, id=2]");
        assertThat(define(second, newer.type(), text, Object::toString).get(newer.of(1)))
                .contains("Shop[id=1, tenant=2]");
    }

    @Test
    void whatACallerDoesToItsValueReachesNobodyElse() {
        List<CacheGuard<Long, List<Account>>> caches =
                onBoth(Long.class, new ValueType<List<Account>>() {}, id -> new ArrayList<>(List.of(new Account())));

        for (int read = 0; read < 6; read++) {
            List<Account> accounts = caches.get(read / 3).get(1L).orElseThrow();
            assertThat(accounts).extracting(account -> account.owner).containsExactly("Ann");
            accounts.get(0).owner = "Mallory";
            accounts.add(new Account());
        }
        assertThat(loads).hasValue(1);
    }

    @Test
    void aValueThatWouldComeBackChangedIsReturnedButNotCachedAndLoggedOnce() {
        Account account = new Account();
        account.session = "s3cret";
        Map<String, Account> value = Map.of("s3cret", account);
        List<CacheGuard<String, Map<String, Account>>> caches =
                onBoth(String.class, new ValueType<Map<String, Account>>() {}, key -> value);

        List<String> log = logOf(() -> {
            for (int read = 0; read < 3; read++) {
                assertThat(caches.get(0).get("s3cret")).containsSame(value);
            }
        });

        assertThat(log)
                .singleElement()
                .asString()
                .contains(CACHE, "not cached", "value.session")
                .doesNotContain("s3cret");
        assertThat(caches.get(1).get("s3cret")).containsSame(value);
        assertThat(loads).hasValue(4);
        assertThat(events).hasAtLeastOneElementOfType(CacheEvent.ValueRefused.class);
    }

    @Test
    void argumentsWithDelimitersOrNullsHaveSeparateEntries() {
        List<String> texts =
                Arrays.asList(null, "null", "", "a", "a,a", "a:a", "a\",\"a", "\\", "{a}", "?", "\ud800", "%d800");
        List<Arguments> keys = texts.stream()
                .flatMap(left -> texts.stream().map(right -> new Arguments(left, right)))
                .toList();

        for (CacheGuard<Arguments, Integer> cache :
                onBoth(Arguments.class, new ValueType<Integer>() {}, keys::indexOf)) {
            keys.forEach(key -> assertThat(cache.get(key)).contains(keys.indexOf(key)));
        }
        assertThat(loads).hasValue(keys.size());
    }

    @Test
    void aDelimiterInACachesNameDoesNotJoinItToAnother() {
        first.guards()
                .define("a:b", String.class, String.class)
                .build(key -> Optional.of("first"))
                .get("c");

        assertThat(second.guards()
                        .define("a", String.class, String.class)
                        .build(key -> Optional.of("second"))
                        .get("b:c"))
                .contains("second");
    }

    /** The bytes are a real entry of the cache with another payload, so that they get as far as the codec. */
    @Test
    void storedBytesThatNameAClassAreAMissAndInstantiateNothing() {
        ValueCodec<Object> trusting = new FieldCodecs()
                .trusting(List.of(Tripwire.class.getName()), getClass().getClassLoader())
                .forType(Object.class);
        String attack = new String(trusting.encode(new Tripwire("x".repeat(100))), ISO_8859_1);
        TRIPPED.set(false);
        int framing = trusting.encode(attack.replaceAll("(?s).", "x")).length - attack.length();
        String value = "x".repeat(attack.length() - framing);
        List<CacheGuard<Long, Object>> caches = onBoth(Long.class, new ValueType<Object>() {}, id -> value);
        caches.get(0).get(1L);
        String entry = await().until(() -> stored("1"), Optional::isPresent).orElseThrow();
        plant(first, "2", entry);
        plant(first, "3", entry.substring(0, entry.length() - attack.length()) + attack);

        assertThat(caches.get(1).answer(2L).source()).as("an untouched copy").isNotEqualTo(Source.ORIGIN);
        assertThat(caches.get(1).answer(3L)).isEqualTo(new Answer<>(Optional.of(value), Source.ORIGIN));

        assertThat(TRIPPED).isFalse();
        await().untilAsserted(() -> assertThat(stored("3").orElseThrow()).contains(value));
    }

    @Test
    void twoApplicationsShareNeitherEntriesNorInvalidationsNorSignals() {
        Node stranger = join(namespace + "-staging");
        List<Ticket> heard = new CopyOnWriteArrayList<>();
        stranger.store().onSignal(heard::add);
        CacheGuard<Long, String> ours = define(first, Long.class, new ValueType<String>() {}, id -> "ours");
        CacheGuard<Long, String> theirs = define(stranger, Long.class, new ValueType<String>() {}, id -> "theirs");

        assertThat(ours.get(1L)).contains("ours");
        await().until(() -> stored("1").isPresent());
        assertThat(theirs.get(1L)).contains("theirs");
        heard.clear();
        plant(first, "first", "anything");
        // Signals arrive in order, so one of ours would come before this one.
        Ticket last = plant(stranger, "last", "anything");
        await().until(() -> heard.contains(last));
        ours.invalidate(1L);

        assertThat(theirs.get(1L)).contains("theirs");
        assertThat(loads).hasValue(2);
        assertThat(heard).containsExactly(last);
    }

    private <V> void assertEqualOnBoth(ValueType<V> type, V value) {
        onBoth(Long.class, type, id -> value)
                .forEach(cache -> assertThat(cache.get(1L)).contains(value));
        assertThat(loads).hasValue(1);
    }

    private <K, V> List<CacheGuard<K, V>> onBoth(Class<K> keyType, ValueType<V> type, Function<K, V> origin) {
        return List.of(define(first, keyType, type, origin), define(second, keyType, type, origin));
    }

    private <K, V> CacheGuard<K, V> define(Node node, Class<K> keyType, ValueType<V> type, Function<K, V> origin) {
        return node.guards().define(CACHE, keyType, type).build(key -> {
            loads.incrementAndGet();
            return Optional.ofNullable(origin.apply(key));
        });
    }

    private CacheGuard<Long, Object> shops(Node node, Deployment deployment, AtomicInteger price)
            throws ClassNotFoundException {
        return node.guards().define(CACHE, Long.class, deployment.type()).build(id -> {
            loads.incrementAndGet();
            return Optional.of(deployment.of(price.get()));
        });
    }

    private Deployment deploy(Path directory, String source) throws IOException {
        Deployment deployment = new Deployment(directory, source);
        opened.push(deployment);
        return deployment;
    }

    private Optional<String> stored(String key) {
        return first.store()
                .read(List.of(new CacheKey(CACHE, key)))
                .toCompletableFuture()
                .join()
                .get(0)
                .map(bytes -> new String(bytes, ISO_8859_1));
    }

    private static Ticket plant(Node node, String key, String bytes) {
        CacheKey id = new CacheKey(CACHE, key);
        Duration lifetime = Duration.ofMinutes(5);
        // Claimed twice, so that its fill is signalled.
        Claimed claimed = node.store()
                .claim(List.of(new Claim(id, lifetime, true), new Claim(id, lifetime.plusSeconds(1), true)))
                .toCompletableFuture()
                .join()
                .get(0);
        Fill fill = new Fill(id, claimed.ticket().orElseThrow(), bytes.getBytes(ISO_8859_1), lifetime);
        assertThat(node.store().fill(List.of(fill)).toCompletableFuture().join())
                .containsExactly(true);
        return fill.ticket();
    }

    private static List<String> logOf(Runnable action) {
        Logger logger = (Logger) LoggerFactory.getLogger(CacheGuards.class);
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        logger.addAppender(lines);
        try {
            action.run();
        } finally {
            logger.detachAppender(lines);
        }
        return lines.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }
}
