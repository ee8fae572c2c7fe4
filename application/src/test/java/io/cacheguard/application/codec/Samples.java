package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Classes as applications write them. Fields that nothing here reads are for the codec. */
@SuppressWarnings({"UnusedVariable", "FieldCanBeLocal", "ArrayRecordComponent"})
final class Samples {

    private Samples() {}

    record Person(String name, int age) {}

    record Box<T>(T content) {}

    record Nothing() {}

    record Tree(String name, List<Tree> children) {}

    record Optionals(Optional<String> text, Optional<Person> person, OptionalInt count, OptionalDouble score) {}

    record Arrayed(byte[] bytes, int[][] grid, char[] chars, double[] numbers, Person[] people) {}

    record OddNames(String URL, int xCoord, boolean isOpen, String getter) {}

    record Derived(int width, int height) {
        public int getArea() {
            return width * height;
        }

        public boolean isSquare() {
            return width == height;
        }
    }

    record Defensive(List<String> tags) {
        Defensive {
            tags = List.copyOf(tags);
        }
    }

    record Masked(String card) {
        @Override
        public String card() {
            return "****";
        }
    }

    record Salted(String text) {
        Salted {
            text = text + '!';
        }
    }

    enum Size {
        SMALL,
        LARGE {
            @Override
            int factor() {
                return 2;
            }
        };

        int factor() {
            return 1;
        }

        @Override
        public String toString() {
            return "a size";
        }
    }

    sealed interface Shape {}

    record Circle(double radius) implements Shape {}

    record Square(double radius) implements Shape {}

    record Group(List<Shape> members) implements Shape {}

    enum Dot implements Shape {
        INSTANCE
    }

    sealed interface Result<T> {}

    record Ok<T>(T value) implements Result<T> {}

    record Failed<T>(String reason) implements Result<T> {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Card.class))
    interface Payment {}

    record Card(String last4) implements Payment {}

    static class Bean {
        private String name;
        private List<String> tags = new ArrayList<>(List.of("default"));

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name.strip();
        }

        public String getGreeting() {
            return "Hello, " + name;
        }

        static Bean of(String name, List<String> tags) {
            Bean bean = new Bean();
            bean.name = name;
            bean.tags = tags;
            return bean;
        }
    }

    static final class SubBean extends Bean {
        int rank = 1;
    }

    static final class Shadowing extends Bean {
        private final String name = "inner".strip();
    }

    /** Like a JPA entity: equal by id, and with a constructor for frameworks. */
    static final class Entity {
        private long id;
        private String name;

        @JsonIgnore
        String password;

        transient Double distance;
        private final transient Object lock = new Object();
        Entity parent;

        private Entity() {}

        Entity(long id, String name) {
            this.id = id;
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Entity entity && id == entity.id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    static final class Money {
        private final long cents;
        private final Currency currency;

        Money(long cents) {
            this(cents, Currency.getInstance("EUR"));
        }

        private Money(long cents, Currency currency) {
            this.cents = cents;
            this.currency = currency;
        }
    }

    static final class Email {
        final String address;

        Email(String address) {
            this.address = address;
        }
    }

    static final class Unmakeable {
        private final int sum;

        Unmakeable(int left, int right) {
            sum = left + right;
        }
    }

    static final class Page extends ArrayList<String> {
        private static final long serialVersionUID = 1L;
        int total;
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record ForAnApi(
            @JsonProperty("opened_at") @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
            LocalDateTime openedAt,

            List<String> tags,
            String note) {
        @JsonProperty
        int tagCount() {
            return tags.size();
        }
    }

    record Sku(@JsonValue String code) {}

    /** Its constructor quotes what it rejects, as validation tends to. */
    record Picky(String text) {
        private static final Set<String> PERMITS = ConcurrentHashMap.newKeySet();

        Picky {
            if (!PERMITS.remove(text)) {
                throw new IllegalArgumentException("Bad text: " + text);
            }
        }

        static Picky once(String text) {
            PERMITS.add(text);
            return new Picky(text);
        }
    }

    record Login(String name, @JsonIgnore String passwordHash) implements Serializable {}

    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Failure(String message) {
            super(message);
        }
    }
}
