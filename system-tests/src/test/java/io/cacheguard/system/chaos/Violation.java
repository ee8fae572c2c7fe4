package io.cacheguard.system.chaos;

/** A broken promise, and the part of the history that shows it. */
record Violation(Rule rule, String evidence) {

    enum Rule {
        LOST_WRITE("acknowledged writes lost"),
        OLD_READ("old reads"),
        FALSE_ABSENT("false absences"),
        UNWRITTEN_VALUE("values that nobody had written"),
        TOO_MANY_LOADS("samples over the origin limit"),
        NO_RECOVERY("faults without recovery");

        final String description;

        Rule(String description) {
            this.description = description;
        }
    }
}
