package io.cacheguard.springtests;

import java.util.Objects;
import java.util.function.Supplier;

/** Whom the calling thread works for. It is public so that key expressions can call it. */
public final class Tenant {

    private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    private Tenant() {}

    public static String current() {
        return Objects.requireNonNullElse(CURRENT.get(), "nobody");
    }

    static <T> T as(String tenant, Supplier<T> work) {
        CURRENT.set(tenant);
        try {
            return work.get();
        } finally {
            CURRENT.remove();
        }
    }
}
