package io.cacheguard.system.annotations;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import io.cacheguard.system.UntrustedObject;
import io.cacheguard.system.values.Deployment;
import io.cacheguard.testkit.server.RedisServer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;

/** What two applications on one Redis make of each other's results and arguments. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class AnnotatedValuesTest {
    record Person(String name, LocalDate born) {}

    record Order(
            List<Person> buyers,
            List<String> none,
            Map<String, Long> empty,
            ZonedDateTime due,
            Duration grace,
            BigDecimal total) {}

    interface Payment {}

    record Card(String number) implements Payment {}

    static final class Account {
        String owner = "Ann";
        transient String session;
    }

    @CacheConfig("things")
    static class Things {
        @Cacheable(key = "#id")
        public Set<Person> people(long id, Supplier<Set<Person>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public List<Long> numbers(long id, Supplier<List<Long>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Order order(long id, Supplier<Order> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public List<Payment> payments(long id, Supplier<List<Payment>> body) {
            return body.get();
        }

        @Cacheable(key = "#page")
        public Page<Person> page(Pageable page, Supplier<Page<Person>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Optional<String> text(long id, Supplier<Optional<String>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public CompletableFuture<String> textLater(long id, Supplier<String> body) {
            return completedFuture(body.get());
        }

        @Cacheable(key = "#id")
        public List<Account> accounts(long id, Supplier<List<Account>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Object anything(long id, Supplier<Object> body) {
            return body.get();
        }

        @Cacheable
        public List<String> pair(String first, String second) {
            return Arrays.asList(first, second);
        }

        @CacheEvict
        public void forget(long id) {}
    }

    private static final Person ANN = new Person("Ann", LocalDate.EPOCH);

    private final RedisServer redis = RedisServer.start();
    private final Instance first = Instance.patient(Things.class, redis, "things");
    private final Instance second = Instance.patient(Things.class, redis, "things");
    private final Things a = first.bean(Things.class);
    private final Things b = second.bean(Things.class);
    private final AtomicInteger loads = new AtomicInteger();
    private long id;

    @BeforeEach
    void takeUnusedKeys() {
        id += 10;
        loads.set(0);
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        redis.close();
    }

    @Test
    void aStampedeOverBothApplicationsIsOneLoad() {
        CountDownLatch arrived = new CountDownLatch(100);
        Supplier<String> slow = () -> {
            Patience.soon().until(() -> arrived.getCount() == 0);
            return "load " + loads.incrementAndGet();
        };

        List<String> results = Call.results(Call.together(IntStream.range(0, 100)
                .<Callable<String>>mapToObj(i -> () -> {
                    Things things = i % 2 == 0 ? a : b;
                    arrived.countDown();
                    return i % 3 == 0
                            ? things.textLater(id, slow).join()
                            : things.text(id, () -> Optional.of(slow.get())).orElseThrow();
                })
                .toList()));

        assertThat(results).containsOnly("load 1");
        assertThat(loads).hasValue(1);
    }

    @Test
    void collectionsTimesAndDecimalsAreEqualOnTheOther() {
        ZonedDateTime due = Instant.parse("2024-10-27T01:30:00.123456789Z").atZone(ZoneId.of("Europe/Berlin"));

        assertEqualOnBoth(Set.of(ANN, new Person("Ben", null)), (things, body) -> things.people(id, body));
        assertEqualOnBoth(Stream.of(1L, null, 3L).toList(), (things, body) -> things.numbers(id + 1, body));
        assertEqualOnBoth(List.<Long>of(), (things, body) -> things.numbers(id + 2, body));
        assertEqualOnBoth(
                new Order(List.of(ANN), List.of(), Map.of(), due, Duration.ofNanos(1), new BigDecimal("19.900")),
                (things, body) -> things.order(id + 3, body));
    }

    @Test
    void subtypesAndPagesAreEqualOnTheOther() {
        Pageable third = PageRequest.of(2, 1, Sort.by("name").descending());

        assertEqualOnBoth(List.<Payment>of(new Card("42")), (things, body) -> things.payments(id, body));
        assertEqualOnBoth((Object) Map.of(1L, ANN), (things, body) -> things.anything(id + 1, body));
        assertEqualOnBoth(
                (Page<Person>) new PageImpl<>(List.of(ANN), third, 9), (things, body) -> things.page(third, body));
    }

    @Test
    void absentEmptyAndTheWordNullAreThreeResultsEachLoadedOnce() {
        assertEqualOnBoth(Optional.<String>empty(), (things, body) -> things.text(id, body));
        assertEqualOnBoth(Optional.of(""), (things, body) -> things.text(id + 1, body));
        assertEqualOnBoth(Optional.of("null"), (things, body) -> things.text(id + 2, body));
    }

    @Test
    void twoVersionsOfAClassReplaceEachOthersEntryAndShareEvictions(@TempDir Path directory) throws Exception {
        String source = """
                import java.util.function.*;
                import org.springframework.cache.annotation.*;
                public class Shop implements Function<IntSupplier, Object>, Runnable {
                    public record Offer(%s price) {}
                    @Cacheable(cacheNames = "offers", key = "1")
                    public Offer apply(IntSupplier price) { return new Offer(price.getAsInt()); }
                    @CacheEvict(cacheNames = "offers", key = "1")
                    public void run() {}
                }""";
        try (Deployment older = new Deployment(directory, source.formatted("long"));
                Deployment newer = new Deployment(directory, source.formatted("double"));
                Instance old = Instance.patient(older.type(), redis, "offers");
                Instance young = Instance.patient(newer.type(), redis, "offers")) {
            AtomicInteger price = new AtomicInteger();
            IntSupplier counted = () -> {
                loads.incrementAndGet();
                return price.get();
            };
            for (Object writer : List.of(old.bean(older.type()), young.bean(newer.type()))) {
                price.incrementAndGet();
                ((Runnable) writer).run();
                for (int read = 0; read < 5; read++) {
                    assertThat(offer(old.bean(older.type()), counted)).hasToString("Offer[price=" + price + "]");
                }
                for (int read = 0; read < 5; read++) {
                    assertThat(offer(young.bean(newer.type()), counted)).hasToString("Offer[price=" + price + ".0]");
                }
                assertThat(loads).hasValue(2 * price.get());
            }
        }
    }

    @Test
    void whatACallerDoesToItsResultReachesNobodyElse() {
        for (Things things : List.of(a, a, a, b, b, b)) {
            List<Account> accounts = things.accounts(id, counted(new ArrayList<>(List.of(new Account()))));

            assertThat(accounts).extracting(account -> account.owner).containsExactly("Ann");
            accounts.get(0).owner = "Mallory";
            accounts.add(new Account());
        }
        assertThat(loads).hasValue(1);
    }

    @Test
    void aResultThatWouldComeBackChangedIsReturnedButNotCachedAndLoggedOnce() {
        List<Account> accounts = List.of(new Account());
        accounts.get(0).session = "s3cret";
        Logger logger = (Logger) LoggerFactory.getLogger(CacheGuards.class);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        try {
            IntStream.range(0, 3)
                    .forEach(read ->
                            assertThat(a.accounts(id, counted(accounts))).isSameAs(accounts));
        } finally {
            logger.detachAppender(log);
        }

        assertThat(loads).hasValue(3);
        assertThat(log.list)
                .map(ILoggingEvent::getFormattedMessage)
                .filteredOn(line -> line.contains("not cached"))
                .singleElement()
                .asString()
                .contains("things", "session");
    }

    @Test
    void argumentsThatSpringPrintsAlikeNeverGetEachOthersResult() {
        List<String> texts = Arrays.asList(null, "null", "", "a", "a,a", "a, a", "a\",\"a", "{a}");

        for (Things things : List.of(a, b)) {
            texts.forEach(left ->
                    texts.forEach(right -> assertThat(things.pair(left, right)).containsExactly(left, right)));
        }
    }

    @Test
    void storedBytesThatNameAClassAreAMissAndInstantiateNothing() {
        String entry = "things::" + id;
        a.anything(id, () -> new Tag("first"));
        Patience.soon().until(() -> redis.command("EXISTS", entry).equals("1"));

        String replaced = redis.command(
                "EVAL",
                "local bytes, n = redis.call('GET', KEYS[1]):gsub(ARGV[1], ARGV[2]); redis.call('SET', KEYS[1], bytes, 'KEEPTTL'); return n",
                "1",
                entry,
                Tag.class.getName(),
                UntrustedObject.class.getName());

        assertThat(replaced).isEqualTo("1");
        assertThat(b.anything(id, () -> new Tag("second"))).isEqualTo(new Tag("second"));
        assertThat(System.getProperty(UntrustedObject.INITIALIZED)).isNull();
    }

    @Test
    void anApplicationOfAnotherNameSharesEntriesAndEvictionsUnlessItHasItsOwnPrefix() {
        try (Instance other = Instance.patient(Things.class, redis, "other");
                Instance staging =
                        Instance.patient(Things.class, redis, "things", "spring.cache.redis.key-prefix=staging:")) {
            Things sharing = other.bean(Things.class);
            Things apart = staging.bean(Things.class);
            a.anything(id, () -> "ours");
            assertThat(sharing.anything(id, () -> "missed")).isEqualTo("ours");
            assertThat(apart.anything(id, () -> "theirs")).isEqualTo("theirs");

            a.forget(id);

            assertThat(sharing.anything(id, () -> "missed")).isEqualTo("missed");
            assertThat(apart.anything(id, () -> "missed")).isEqualTo("theirs");
        }
    }

    @Test
    void aDirectPutIsVisibleToTheOthersNextGet() {
        List<Cache> caches = bothCaches();
        for (int round = 0; round < 50; round++) {
            Person person = new Person("round " + round, null);
            caches.get(round % 3 % 2).put(id, person);

            assertThat(caches)
                    .allSatisfy(cache -> assertThat(cache.get(id, Person.class)).isEqualTo(person));
        }
    }

    @Test
    void ofThoseWhoPutIfAbsentTogetherOneWins() {
        List<Cache> caches = bothCaches();

        List<Cache.ValueWrapper> found = Call.results(Call.together(IntStream.range(0, 20)
                .<Callable<Cache.ValueWrapper>>mapToObj(
                        i -> () -> caches.get(i % 2).putIfAbsent(id, i))
                .toList()));

        assertThat(found).containsOnlyOnce((Cache.ValueWrapper) null);
        assertThat(found)
                .filteredOn(wrapper -> wrapper != null)
                .allMatch(wrapper -> wrapper.get().equals(found.indexOf(null)));
    }

    private List<Cache> bothCaches() {
        return Stream.of(first, second)
                .map(instance -> instance.bean(CacheManager.class).getCache("things"))
                .toList();
    }

    private <T> void assertEqualOnBoth(T value, BiFunction<Things, Supplier<T>, T> method) {
        loads.set(0);
        assertThat(Stream.of(a, b, a, b).map(things -> method.apply(things, counted(value))))
                .allMatch(value::equals);
        assertThat(loads).as("loads of %s", value).hasValue(1);
    }

    private <T> Supplier<T> counted(T value) {
        return () -> {
            loads.incrementAndGet();
            return value;
        };
    }

    @SuppressWarnings("unchecked") // The test knows the class only by its source.
    private static Object offer(Object shop, IntSupplier price) {
        return ((Function<IntSupplier, Object>) shop).apply(price);
    }
}
