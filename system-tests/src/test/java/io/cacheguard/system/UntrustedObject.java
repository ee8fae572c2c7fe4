package io.cacheguard.system;

/** A class outside the packages of every application under test, that tells if it was ever initialized. */
public final class UntrustedObject {
    public static final String INITIALIZED = "cacheguard.test.untrusted-object";

    static {
        System.setProperty(INITIALIZED, "true");
    }

    private UntrustedObject() {}
}
