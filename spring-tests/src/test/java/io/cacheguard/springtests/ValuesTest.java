package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Expected.withStarter;

import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.security.core.userdetails.User;

class ValuesTest {

    record Unserializable(String name, List<Integer> floors) {}

    @Test
    void aProtobufStructIsCached() {
        Struct struct = Struct.newBuilder()
                .putFields("name", Value.newBuilder().setStringValue("corner").build())
                .build();
        isCached(ORDINARY, () -> struct, hit -> hit.getFieldsOrThrow("name").getStringValue(), "corner");
    }

    @Test
    void aValueWithALazyKotlinPropertyIsCached() {
        isCached(ORDINARY, () -> new LazyLabel("corner"), LazyLabel::getLabel, "label of corner");
    }

    @Test
    void aSpringSecurityUserIsCached() {
        isCached(
                ORDINARY,
                () -> User.withUsername("alice")
                        .password("unused")
                        .roles("CLERK", "BUYER")
                        .build(),
                hit -> hit.getUsername() + hit.getAuthorities(),
                "alice[ROLE_BUYER, ROLE_CLERK]");
    }

    /** Loads the value on one node, and expects a hit that looks so on each. */
    static <T> void isCached(Comparison comparison, Supplier<T> value, Function<T, Object> view, Object expected) {
        comparison.check(always(expected, expected), run -> {
            long id = run.row("any").id();
            run.first().shops().find(id, value);
            run.see(() -> view.apply(run.first().shops().find(id, Refusal.body("not cached"))));
            run.see(() -> view.apply(run.second().shops().find(id, Refusal.body("not cached"))));
        });
    }

    @Test
    void aValueThatIsNotSerializableIsCached() {
        Unserializable value = new Unserializable("corner", List.of(1, 2));
        ORDINARY.check(
                onSpring("IllegalStateException", "Refusal: not cached")
                        .but(Difference.UNSERIALIZABLE_VALUE, value, value),
                run -> {
                    long id = run.row("any").id();
                    run.see(() -> run.first().shops().find(id, () -> value));
                    run.see(() -> run.first().shops().find(id, Refusal.body("not cached")));
                });
    }

    @Test
    void aValueThatIsNotSerializableIsAHitOnAnotherNodeUntilItIsEvicted() {
        Unserializable value = new Unserializable("corner", List.of(1, 2));
        ORDINARY.check(withStarter(Difference.UNSERIALIZABLE_VALUE, value, "miss"), run -> {
            long id = run.row("any").id();
            run.first().shops().find(id, () -> value);
            run.see(() -> run.second().shops().find(id, Refusal.body("not cached")));
            run.second().cache("shops").evict(id);
            run.see(() -> run.first().cached("shops", id));
        });
    }

    @Test
    void aResultThatNothingCanWriteIsReturnedUncached() {
        ORDINARY.check(
                onSpring("IllegalStateException", "miss").but(Difference.UNWRITABLE_RESULT, true, "miss"), run -> {
                    long id = run.row("any").id();
                    run.see(() ->
                            run.first().shops().find(id, Thread::currentThread).isAlive());
                    run.see(() -> run.second().cached("shops", id));
                });
    }

    @Test
    void unreadableBytesAreAMiss() {
        ORDINARY.check(
                onSpring("SerializationException", "SerializationException")
                        .but(Difference.UNREADABLE_ENTRY, "value", "value"),
                run -> {
                    Row row = run.row("value");
                    run.second().redis().opsForValue().set("shops::" + row.id(), "not Java's format");
                    run.seeRead(run.first(), row);
                    run.see(() -> run.second().cached("shops", row.id()));
                });
    }

    @Test
    void aValueOfAnotherTypeIsAMiss() {
        ORDINARY.check(onSpring("ClassCastException").but(Difference.UNREADABLE_ENTRY, "value"), run -> {
            Row row = run.row("value");
            run.second().cache("shops").put(row.id(), 42);
            run.see(() -> run.first().shops().findText(row.id(), row::read));
        });
    }

    @Test
    void anEntryOfACacheWithoutATtlNeverExpires() {
        ORDINARY.check(always(-1), run -> {
            Row row = run.row("value");
            run.first().read(row);
            run.see(() -> run.second().redis().getExpire("shops::" + row.id()));
        });
    }

    @Test
    void aLoadedNullExpiresWithinAMinute() {
        ORDINARY.check(onSpring(null, 1, false).but(Difference.SHORTER_TTL, null, 1, true), run -> {
            Row row = run.row(null);
            run.first().read(row);
            run.seeRead(run.second(), row);
            run.see(row::reads);
            long seconds = run.second().redis().getExpire("shops::" + row.id());
            run.see(() -> seconds > 0 && seconds <= 60);
        });
    }
}
