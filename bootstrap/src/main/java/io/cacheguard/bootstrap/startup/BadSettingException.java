package io.cacheguard.bootstrap.startup;

/** Stops start-up with a short report instead of a stack trace. */
public final class BadSettingException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String remedy;

    public BadSettingException(String problem, String remedy) {
        super(problem);
        this.remedy = remedy;
    }

    String remedy() {
        return remedy;
    }
}
