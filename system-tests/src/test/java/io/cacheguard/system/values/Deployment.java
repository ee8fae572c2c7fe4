package io.cacheguard.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** One deployment's version of the application's classes, compiled from source and loaded apart from all others. */
public final class Deployment implements AutoCloseable {

    private final URLClassLoader classes;

    /** The source declares, in the default package, at least a type named {@code Shop}, with a static {@code of(long)}. */
    public Deployment(Path parent, String source) throws IOException {
        Path directory = Files.createTempDirectory(parent, "deployment");
        Path file = Files.writeString(directory.resolve("Shop.java"), source);
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString());
        assertThat(status).as("the compiler's status").isZero();
        classes = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader());
    }

    @SuppressWarnings("unchecked") // The tests know nothing of the class but its name.
    public Class<Object> type() throws ClassNotFoundException {
        return (Class<Object>) classes.loadClass("Shop");
    }

    public Object of(long seed) throws ReflectiveOperationException {
        return type().getMethod("of", long.class).invoke(null, seed);
    }

    @Override
    public void close() throws IOException {
        classes.close();
    }
}
