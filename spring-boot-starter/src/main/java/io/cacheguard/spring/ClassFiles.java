package io.cacheguard.spring;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;

/** Finds out which classes a class refers to, without loading any of them. */
record ClassFiles(@Nullable ClassLoader loader) {

    boolean isReadable(String className) {
        return read(className).isPresent();
    }

    /**
     * Tells whether the class, or one of its superclasses outside the JDK and Spring, has a constant that the pattern finds.
     *
     * @param names class names as class files have them, with slashes
     */
    boolean mentions(String className, Pattern names) {
        return read(className)
                .filter(file -> hasConstant(file, names)
                        || file.superclass()
                                .map(parent -> parent.asInternalName().replace('/', '.'))
                                .filter(parent ->
                                        !parent.startsWith("java.") && !parent.startsWith("org.springframework."))
                                .filter(parent -> mentions(parent, names))
                                .isPresent())
                .isPresent();
    }

    private static boolean hasConstant(ClassModel file, Pattern names) {
        for (PoolEntry constant : file.constantPool()) {
            if (constant instanceof Utf8Entry text
                    && names.matcher(text.stringValue()).find()) {
                return true;
            }
        }
        return false;
    }

    /** A class that was generated at run time has no file. */
    private Optional<ClassModel> read(String className) {
        try (InputStream file =
                new ClassPathResource(className.replace('.', '/') + ".class", loader).getInputStream()) {
            return Optional.of(ClassFile.of().parse(file.readAllBytes()));
        } catch (IOException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
