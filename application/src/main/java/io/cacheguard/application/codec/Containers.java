package io.cacheguard.application.codec;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/** The forms of collections, maps and other holders. Each is a run of slots; a map's has keys and values by turns. */
final class Containers {

    /** The orders that every node has. A sorted container starts with the position of its own. */
    private static final List<@Nullable Comparator<?>> ORDERS =
            Arrays.asList(null, Comparator.naturalOrder(), Collections.reverseOrder(), String.CASE_INSENSITIVE_ORDER);

    /** Hibernate's collections have this method, and fetch their elements when asked for them. */
    private static final ClassValue<Optional<Method>> WAS_INITIALIZED = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Fields.ofJdk(type) ? Optional.empty() : Instances.method(type, "wasInitialized");
        }
    };

    private Containers() {}

    static boolean isContainer(Class<?> type) {
        return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    }

    /** Tells whether the container is its contents and no more. */
    static boolean isPlain(Class<?> type) {
        return Fields.ofJdk(type) || type.getPackageName().equals(ImmutableList.class.getPackageName());
    }

    /** Tells whether the class leaves its contents to a superclass such as {@code ArrayList}. */
    static boolean inheritsContents(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        if (parent == null || !isContainer(parent)) {
            return false;
        }
        return Fields.ofJdk(parent) ? !Modifier.isAbstract(parent.getModifiers()) : inheritsContents(parent);
    }

    static boolean canKeepItsClass(Class<?> type) {
        if (isPlain(type)) {
            return Fields.ofJdk(type);
        }
        boolean inner = type.isAnonymousClass() || Fields.all(type).stream().anyMatch(Field::isSynthetic);
        return !inner
                && (!inheritsContents(type) || Instances.plainConstructor(type).isPresent());
    }

    /** Returns the ordinary class of the container's sort, which keeps the order of its contents. */
    static Class<?> plainKindOf(Class<?> type) {
        if (Map.class.isAssignableFrom(type)) {
            return SortedMap.class.isAssignableFrom(type) ? TreeMap.class : LinkedHashMap.class;
        } else if (Set.class.isAssignableFrom(type)) {
            return SortedSet.class.isAssignableFrom(type) ? TreeSet.class : LinkedHashSet.class;
        }
        return ArrayList.class;
    }

    static @Nullable Comparator<?> orderOf(Object container) {
        if (container instanceof SortedSet<?> set) {
            return set.comparator();
        } else if (container instanceof PriorityQueue<?> queue) {
            return queue.comparator();
        }
        return container instanceof SortedMap<?, ?> map ? map.comparator() : null;
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The slots see to the types of the contents.
    static Form plain(JavaType type, Contents contents) {
        Class<?> kind = type.getRawClass();
        if (kind == ArrayList.class) {
            return new Plain(contents, ArrayList::new);
        } else if (kind == TreeSet.class) {
            return new Sorted(contents, order -> new TreeSet(order));
        } else if (kind == TreeMap.class) {
            return new Sorted(contents, order -> new TreeMap(order));
        } else if (kind == EnumSet.class) {
            return new Plain(
                    contents, () -> EnumSet.noneOf((Class) type.getContentType().getRawClass()));
        } else if (kind == EnumMap.class) {
            return new Plain(contents, () -> new EnumMap(type.getKeyType().getRawClass()));
        } else if (kind == ImmutableList.class) {
            return converted(new Plain(contents, ArrayList::new), list -> ImmutableList.copyOf((List) list));
        } else if (kind == ImmutableSet.class) {
            return converted(new Plain(contents, ArrayList::new), list -> ImmutableSet.copyOf((List) list));
        } else if (kind == ImmutableMap.class) {
            return converted(new Plain(contents, LinkedHashMap::new), map -> ImmutableMap.copyOf((Map) map));
        } else if (Instances.plainConstructor(kind).isEmpty()) {
            throw new Refusal("a %s cannot be made; declare a List, Set or Map".formatted(kind.getTypeName()));
        }
        return new Plain(contents, Instances.constructed(kind));
    }

    static Form array(Class<?> component, Slot elements) {
        return new Converted(
                new Plain(new Elements(elements), ArrayList::new),
                Containers::asList,
                list -> toArray((List<?>) list, component));
    }

    private static List<@Nullable Object> asList(Object array) {
        return array instanceof Object[] objects
                ? Arrays.asList(objects)
                : IntStream.range(0, Array.getLength(array))
                        .mapToObj(i -> Array.get(array, i))
                        .toList();
    }

    private static Object toArray(List<?> elements, Class<?> component) {
        Object array = Array.newInstance(component, elements.size());
        for (int i = 0; i < elements.size(); i++) {
            Array.set(array, i, elements.get(i));
        }
        return array;
    }

    static Form optional(Slot content) {
        return new Converted(
                new Plain(new Elements(content), ArrayList::new),
                optional -> ((Optional<?>) optional).stream().toList(),
                list -> ((List<?>) list).stream().findFirst());
    }

    static Form entry(Slot key, Slot value) {
        return new Converted(
                new Plain(new Entries(key, value), LinkedHashMap::new),
                entry -> Collections.singletonMap(
                        ((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue()),
                map -> new AbstractMap.SimpleEntry<>(
                        ((Map<?, ?>) map).entrySet().iterator().next()));
    }

    private static Form converted(Form form, UnaryOperator<Object> afterReading) {
        return new Converted(form, UnaryOperator.identity(), afterReading);
    }

    /** What a container holds, as slots up to an end mark. */
    interface Contents {

        void write(Object container, Writing out);

        /** Reads the contents, in place of whatever a constructor has put into the container. */
        void replace(Object container, Reading in);
    }

    record Elements(Slot slot) implements Contents {

        @Override
        public void write(Object container, Writing out) {
            for (Object element : (Collection<?>) container) {
                slot.write(element, out);
            }
            out.mark(Slot.END);
        }

        @Override
        @SuppressWarnings("unchecked") // The slot sees to the type.
        public void replace(Object container, Reading in) {
            Collection<@Nullable Object> elements = (Collection<@Nullable Object>) container;
            elements.clear();
            while (!in.skip(Slot.END)) {
                elements.add(slot.read(in));
            }
        }
    }

    record Entries(Slot keys, Slot values) implements Contents {

        @Override
        public void write(Object container, Writing out) {
            ((Map<?, ?>) container).forEach((key, value) -> {
                keys.write(key, out);
                values.write(value, out);
            });
            out.mark(Slot.END);
        }

        @Override
        @SuppressWarnings("unchecked") // The slots see to the types.
        public void replace(Object container, Reading in) {
            Map<@Nullable Object, @Nullable Object> map = (Map<@Nullable Object, @Nullable Object>) container;
            map.clear();
            while (!in.skip(Slot.END)) {
                map.put(keys.read(in), values.read(in));
            }
        }
    }

    private record Plain(Contents contents, Supplier<Object> maker) implements Form {

        @Override
        public void write(Object container, Writing out) {
            Optional<Method> loaded = WAS_INITIALIZED.get(container.getClass());
            if (loaded.isPresent() && Instances.call(loaded.get(), container).equals(false)) {
                out.loading(() -> contents.write(container, out));
            } else {
                contents.write(container, out);
            }
        }

        @Override
        public Object read(Reading in) {
            Object container = maker.get();
            contents.replace(container, in);
            return container;
        }
    }

    private record Sorted(Contents contents, Function<@Nullable Comparator<?>, Object> maker) implements Form {

        @Override
        public void write(Object container, Writing out) {
            int order = ORDERS.indexOf(orderOf(container));
            if (order < 0) {
                throw new Refusal("a %s with a comparator of its own cannot be stored"
                        .formatted(container.getClass().getTypeName()));
            }
            out.number(order);
            contents.write(container, out);
        }

        @Override
        public Object read(Reading in) {
            Object container = maker.apply(ORDERS.get(in.integer()));
            contents.replace(container, in);
            return container;
        }
    }

    private record Converted(Form form, UnaryOperator<Object> beforeWriting, UnaryOperator<Object> afterReading)
            implements Form {

        @Override
        public void write(Object value, Writing out) {
            form.write(beforeWriting.apply(value), out);
        }

        @Override
        public Object read(Reading in) {
            return afterReading.apply(form.read(in));
        }
    }
}
