package io.cacheguard.application.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which classes may stand where a type is declared, and names them.
 *
 * <p>The codec's schema vouches for the JDK's values and the classes of the declared type's shape. Any other class is
 * listed in a line before the value, with a hash of its own shape. So one look at the line tells whether this deployment
 * has the same classes as the one that wrote it:
 *
 * <pre>
 * #com.shop.Card=5f1c09a7e3b2d846 com.shop.Voucher=0b7e44c1a9d03f52
 * </pre>
 *
 * <p>A class's tag is its position among all of those. An array's is a negative number of dimensions and its element's tag.
 */
final class Subtypes {

    private static final char MARK = '#';
    private static final int MAX_DIMENSIONS = 8;
    private static final int MAX_LINE_BYTES = 64 * 1024;
    private static final int MAX_REMEMBERED_BYTES = 1024 * 1024;
    private static final int BYTES_PER_REMEMBERED_LINE = 200;

    /** A class as a line lists it. */
    private record Listing(TypeShape shape, String text) {}

    private static final ClassValue<Listing> LISTINGS = new ClassValue<>() {
        @Override
        protected Listing computeValue(Class<?> type) {
            TypeShape shape = new TypeShape(type);
            return new Listing(
                    shape,
                    type.getName() + '=' + Hashing.farmHashFingerprint64().hashString(shape.describe(), UTF_8));
        }
    };

    private final TypeShape shape;
    private final TrustedClasses trusted;
    private final List<ClassLoader> loaders;
    private final List<Class<?>> vouchedFor;
    private final Map<Class<?>, Integer> tags = new HashMap<>();
    private final LoadingCache<String, Optional<List<Class<?>>>> lines = Caffeine.newBuilder()
            .maximumWeight(MAX_REMEMBERED_BYTES)
            .weigher((String line, Optional<List<Class<?>>> classes) -> BYTES_PER_REMEMBERED_LINE + line.length())
            .executor(Runnable::run)
            .build(this::resolve);

    Subtypes(TypeShape shape, TrustedClasses trusted) {
        this.shape = shape;
        this.trusted = trusted;
        this.loaders = Stream.concat(
                        Stream.of(trusted.loader()), shape.classes().map(Class::getClassLoader))
                .distinct()
                .toList();
        this.vouchedFor =
                Stream.concat(JdkValues.NAMED.stream(), shape.classes()).toList();
        vouchedFor.forEach(type -> tags.put(type, tags.size()));
    }

    /** A type from outside the JDK admits all its subtypes. The JDK's types are too general for that. */
    boolean admits(Class<?> declared, Class<?> type) {
        if (!declared.isAssignableFrom(type)) {
            return false;
        } else if (type.isArray()) {
            return admits(declared.isArray() ? declared.getComponentType() : Object.class, type.getComponentType())
                    || type.getComponentType().isPrimitive();
        } else if (Fields.ofJdk(type)) {
            return JdkValues.isNamed(type);
        }
        return !Instances.isGenerated(type)
                && (!Fields.ofJdk(declared)
                        || shape.contains(type)
                        || trusted.covers(type)
                        || (Containers.isContainer(declared) && Containers.inheritsContents(type)));
    }

    /** Writes the tag of an admitted class, and lists the class if it needs to be. */
    void writeTag(Class<?> type, Writing out) {
        int dimensions = 0;
        Class<?> element = type;
        for (; element.isArray(); element = element.getComponentType()) {
            dimensions++;
        }
        if (dimensions > 0) {
            out.number(-dimensions);
        }
        Integer tag = tags.get(element);
        if (tag == null && !out.listed.contains(element)) {
            out.listed.add(element);
        }
        out.number(tag != null ? tag : vouchedFor.size() + out.listed.indexOf(element));
    }

    Class<?> readTag(Reading in) {
        int first = in.integer();
        if (first < -MAX_DIMENSIONS) {
            throw Refusal.malformed();
        }
        int tag = first < 0 ? in.integer() : first;
        Class<?> type = tag < vouchedFor.size() ? vouchedFor.get(tag) : in.listed.get(tag - vouchedFor.size());
        for (int dimension = first; dimension < 0; dimension++) {
            type = type.arrayType();
        }
        return type;
    }

    static byte[] line(List<Class<?>> listed) {
        return listed.stream()
                .map(type -> LISTINGS.get(type).text())
                .collect(Collectors.joining(" ", String.valueOf(MARK), "\n"))
                .getBytes(UTF_8);
    }

    /** Returns the length of the line that the bytes start with, its end included, or 0 if there is none. */
    static int lineLength(byte[] bytes, int offset, int length) {
        if (length > 0 && bytes[offset] == MARK) {
            for (int i = 1; i < Math.min(length, MAX_LINE_BYTES); i++) {
                if (bytes[offset + i] == '\n') {
                    return i + 1;
                }
            }
        }
        return 0;
    }

    /** Returns the classes of a line, unless one of them is missing, different or out of place here. */
    Optional<List<Class<?>>> listedIn(byte[] bytes, int offset, int lineLength) {
        return lines.get(new String(bytes, offset + 1, lineLength - 2, UTF_8));
    }

    private Optional<List<Class<?>>> resolve(String line) {
        List<Class<?>> listed = new ArrayList<>();
        try {
            for (String text : Splitter.on(' ').split(line)) {
                Optional<Class<?>> found = load(text.substring(0, text.lastIndexOf('=')))
                        .filter(type -> hasAPlace(type, listed)
                                && LISTINGS.get(type).text().equals(text));
                if (found.isEmpty()) {
                    return Optional.empty();
                }
                listed.add(found.get());
            }
            return Optional.of(List.copyOf(listed));
        } catch (RuntimeException | LinkageError malformedOrIncomplete) {
            return Optional.empty();
        }
    }

    /** Asked before the class's shape is, since reading annotations initializes the enums that they mention. */
    private boolean hasAPlace(Class<?> type, List<Class<?>> earlier) {
        Stream<Class<?>> declared = Stream.concat(
                shape.classes(),
                earlier.stream().flatMap(owner -> LISTINGS.get(owner).shape().classes()));
        return trusted.covers(type)
                || Containers.inheritsContents(type)
                || declared.anyMatch(parent -> parent.isAssignableFrom(type));
    }

    /** Loads a class without initializing it. */
    private Optional<Class<?>> load(String name) {
        for (ClassLoader loader : loaders) {
            try {
                return Optional.of(Class.forName(name, false, loader));
            } catch (ClassNotFoundException notThere) {
                // The next loader may have it.
            }
        }
        return Optional.empty();
    }
}
