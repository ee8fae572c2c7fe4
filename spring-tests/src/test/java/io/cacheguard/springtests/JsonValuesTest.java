package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;

/** Values that JSON does not bring back unchanged, which Spring caches all the same. */
class JsonValuesTest {

    @AutoClose
    private static final Comparison JSON =
            Application.of(Applications.Json.class, Counts.class).compared();

    static class Counts {
        @Cacheable(cacheNames = "counts", key = "#id")
        public long count(long id, LongSupplier body) {
            return body.getAsLong();
        }
    }

    static class Account {
        public String name;

        @JsonIgnore
        public String nickname;
    }

    record Opening(
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss", timezone = "UTC")
            Instant at) {}

    record Delivery(OffsetDateTime at) {}

    @Test
    void aValueWithAnIgnoredPropertyIsCached() {
        Account account = new Account();
        account.name = "alice";
        account.nickname = "al";
        ValuesTest.isCached(JSON, () -> account, hit -> hit.name + " " + hit.nickname, "alice null");
    }

    @Test
    void aTimeThatIsWrittenInSecondsIsCached() {
        ValuesTest.isCached(
                JSON,
                () -> new Opening(Instant.parse("2026-03-01T10:15:30.123Z")),
                Opening::at,
                "2026-03-01T10:15:30Z");
    }

    @Test
    void aTimeWithAnOffsetIsCached() {
        ValuesTest.isCached(
                JSON,
                () -> new Delivery(OffsetDateTime.parse("2026-03-01T18:15:30+08:00")),
                Delivery::at,
                "2026-03-01T10:15:30Z");
    }

    @Test
    void aLoadedValueLivesUpToATenthLessAndAPutExactlyAsLongAsOnSpring() {
        JSON.check(onSpring(true, false, true).but(Difference.SHORTER_TTL, true, true, true), run -> {
            List<Long> loaded = ttlsAfter(run, row -> run.first().read(row));
            List<Long> put = ttlsAfter(run, row -> run.first().save(row, "put"));
            run.see(() -> loaded.stream().allMatch(seconds -> seconds >= 3220 && seconds <= 3600));
            run.see(() -> loaded.stream().anyMatch(seconds -> seconds < 3580));
            run.see(() -> put.stream().allMatch(seconds -> seconds >= 3580 && seconds <= 3600));
        });
    }

    @Test
    void aPrimitiveThatJsonReadsAsAnotherNumberIsCached() {
        JSON.check(always(5, 5, 1), run -> {
            Row row = run.row("value");
            for (Node node : List.of(run.first(), run.second())) {
                run.see(() ->
                        node.bean(Counts.class).count(row.id(), () -> row.read().length()));
            }
            run.see(row::reads);
        });
    }

    private static List<Long> ttlsAfter(Run run, Consumer<Row> caching) {
        List<Long> seconds = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            Row row = run.row("value");
            caching.accept(row);
            seconds.add(run.first().redis().getExpire("shops::" + row.id()));
        }
        return seconds;
    }
}
