package io.cacheguard.springtests;

import java.util.function.Supplier;

/** The exception that the application's own methods throw. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
        super(message);
    }

    /** Returns a method body that throws. */
    static <T> Supplier<T> body(String message) {
        return body(() -> message);
    }

    /** Returns a method body that does the work and then throws, with the work's result as the message. */
    static <T> Supplier<T> body(Supplier<String> work) {
        return () -> {
            throw new Refusal(work.get());
        };
    }
}
