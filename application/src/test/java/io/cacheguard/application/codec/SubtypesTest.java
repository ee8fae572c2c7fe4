package io.cacheguard.application.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.collect.ImmutableList;
import io.cacheguard.application.codec.Samples.Bean;
import io.cacheguard.application.codec.Samples.Box;
import io.cacheguard.application.codec.Samples.Page;
import io.cacheguard.application.codec.Samples.Person;
import io.cacheguard.application.codec.Samples.Size;
import io.cacheguard.application.codec.Samples.SubBean;
import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.codec.ValueCodec;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values whose classes the declared type does not name, and objects that refer to each other. */
@SuppressWarnings("ReferenceEquality") // Identity is what is under test.
final class SubtypesTest {

    private static final Person ANN = new Person("Ann", 41);
    private static final ClassLoader LOADER = SubtypesTest.class.getClassLoader();
    private static final FieldCodecs STRICT = new FieldCodecs();
    private static final FieldCodecs TRUSTING = STRICT.trusting(List.of("io.cacheguard.application"), LOADER);

    interface Pet {}

    record Cat(String name) implements Pet {}

    record Dog(String name, Toy toy) implements Pet {}

    interface Toy {}

    record Ball(long size) implements Toy {}

    enum Fish implements Pet {
        GOLD {}
    }

    interface Reply<T> {}

    record One<T>(T value) implements Reply<T> {}

    record Many<T>(List<T> values) implements Reply<List<T>> {}

    record Kennel<P extends Pet>(P pet) {}

    abstract static class Node<N extends Node<N>> {
        N next;
    }

    static final class Link extends Node<Link> {}

    static final class Nobody implements Pet, Serializable {
        private static final long serialVersionUID = 1L;
        static final Nobody INSTANCE = new Nobody();

        private Object readResolve() {
            return INSTANCE;
        }
    }

    static final class Member {
        final Set<Member> friends = new HashSet<>();
        final long id;

        Member(long id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Member member && id == member.id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    /** Like Hibernate's collections, it says that it has yet to be loaded. */
    static final class EndlessAssociation extends AbstractList<Object> {
        private final AtomicInteger loads;

        EndlessAssociation(AtomicInteger loads) {
            this.loads = loads;
        }

        public boolean wasInitialized() {
            return false;
        }

        @Override
        public Object get(int index) {
            loads.incrementAndGet();
            return new EndlessAssociation(loads);
        }

        @Override
        public int size() {
            return 1;
        }
    }

    @Test
    void anInterfaceHoldsAnyImplementationAtTheRootInFieldsAndInContainers() {
        List<Pet> pets = List.of(new Cat("a"), new Dog("b", new Ball(1)), Fish.GOLD, Nobody.INSTANCE, new Cat("c"));

        assertThat(pets)
                .allSatisfy(pet -> assertThat(copy(STRICT, Pet.class, pet)).isEqualTo(pet));
        assertThat(copy(STRICT, new ValueType<List<Pet>>() {}.type(), pets)).isEqualTo(pets);
        assertThat(copy(
                        STRICT,
                        new ValueType<Map<Pet, Kennel<?>>>() {}.type(),
                        Map.of(Fish.GOLD, new Kennel<>(new Cat("a")))))
                .containsEntry(Fish.GOLD, new Kennel<>(new Cat("a")));
        assertThat(copy(STRICT, Pet[].class, new Cat[] {new Cat("a")})).containsExactly(new Cat("a"));
    }

    @Test
    void aClassHoldsItsSubclassesAndOnlyTheyCostAnything() {
        assertThat(copy(STRICT, Bean.class, new SubBean()).rank).isEqualTo(1);
        assertThat(STRICT.forType(Bean.class).encode(Bean.of("a", List.of("b"))))
                .hasSizeLessThan(12);
    }

    @Test
    void aGenericSubtypeTakesItsArgumentsFromTheDeclaredType() {
        List<Reply<List<Person>>> replies = List.of(new One<>(List.of(ANN)), new Many<>(List.of(ANN)));
        Link link = new Link();
        link.next = new Link();

        assertThat(copy(STRICT, new ValueType<Iterable<Reply<List<Person>>>>() {}.type(), replies))
                .isEqualTo(replies);
        assertThat(copy(STRICT, new ValueType<Node<?>>() {}.type(), link).next).isInstanceOf(Link.class);
    }

    @ParameterizedTest
    @ValueSource(classes = {Object.class, Serializable.class, List.class})
    void theGeneralTypesHoldTheClassesOfTrustedPackagesOnly(Class<?> declared) {
        List<Object> values = new ArrayList<>(List.of(ANN, Size.LARGE, new Box<>(ANN), new Dog("a", new Ball(1))));
        byte[] bytes = TRUSTING.forType(declared).encode(values);
        ValueCodec<Object> elsewhere =
                STRICT.trusting(List.of("io.cacheguard.app"), LOADER).forType(declared);

        assertThat(copy(TRUSTING, declared, values)).isEqualTo(values);
        assertThat(elsewhere.recognizes(bytes, 0, bytes.length)).isFalse();
        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> elsewhere.decode(bytes, 0, bytes.length));
    }

    @Test
    void whatTheFieldsOfATrustedClassDeclareNeedsNoTrustOfItsOwn() {
        Dog dog = new Dog("a", new Ball(1));

        assertThat(copy(STRICT.trusting(List.of(Dog.class.getName()), LOADER), Object.class, dog))
                .isEqualTo(dog);
    }

    @Test
    void aContainerOfTheApplicationsKeepsItsClassAndItsFields() {
        Page page = new Page();
        page.add("a");
        page.total = 9;

        Page copy = copy(STRICT, new ValueType<List<String>>() {}.type(), page);

        assertThat(copy).containsExactly("a");
        assertThat(copy.total).isEqualTo(9);
    }

    @Test
    void otherContainersComeBackAsTheDeclaredTypeNeeds() {
        ImmutableList<Person> people = ImmutableList.of(ANN, ANN);

        assertThat(copy(STRICT, new ValueType<ImmutableList<Person>>() {}.type(), people))
                .isEqualTo(people);
        assertThat(copy(
                        STRICT,
                        new ValueType<Collection<Person>>() {}.type(),
                        Map.of(1, ANN).values()))
                .containsExactly(ANN);
    }

    @Test
    void objectsThatAllReferToEachOtherComeBackOnceEach() {
        List<Member> club = LongStream.range(0, 40).mapToObj(Member::new).toList();
        club.forEach(member -> member.friends.addAll(club));

        List<Member> copy = copy(STRICT, new ValueType<List<Member>>() {}.type(), club);

        assertThat(copy).isEqualTo(club).allSatisfy(member -> {
            assertThat(member.friends.containsAll(club)).isTrue();
            assertThat(member.friends).allMatch(friend -> friend == copy.get((int) friend.id));
        });
    }

    @Test
    void lazyCollectionsThatLeadToEverMoreAreRefusedAfterAFewLoads() {
        AtomicInteger loads = new AtomicInteger();

        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> STRICT.forType(Object.class).encode(new EndlessAssociation(loads)))
                .withMessageContaining("lazy collections");
        assertThat(loads).hasValue(3);
    }

    private static <V> V copy(FieldCodecs codecs, Type type, V value) {
        byte[] bytes = codecs.forType(type).encode(value);
        ValueCodec<V> elsewhere = codecs.forType(type);
        assertThat(elsewhere.recognizes(bytes, 0, bytes.length)).isTrue();
        return elsewhere.decode(bytes, 0, bytes.length);
    }
}
