package io.cacheguard.springtests;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** One scenario in one set-up: its nodes, its rows, and what it has seen. */
final class Run {

    private final Fleet fleet;
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final List<Throwable> exceptions = new CopyOnWriteArrayList<>();
    private final List<Row> rows = new CopyOnWriteArrayList<>();

    private Run(Fleet fleet) {
        this.fleet = fleet;
    }

    static Run of(Scenario scenario, Fleet fleet) {
        Run run = new Run(fleet);
        try {
            scenario.play(run);
        } catch (Exception | AssertionError e) {
            run.seen.add("the scenario ended with " + e);
            run.exceptions.add(e);
        }
        return run;
    }

    Fleet fleet() {
        return fleet;
    }

    Node first() {
        return fleet.first();
    }

    Node second() {
        return fleet.second();
    }

    /** Inserts a row that no other scenario uses. */
    Row row(String value) {
        Row row = new Row(fleet.database(), value);
        rows.add(row);
        return row;
    }

    /** Notes the call's result, or the simple name of its exception, with the message if that is the application's. */
    void see(Callable<?> call) {
        try {
            seen.add(String.valueOf(call.call()));
        } catch (Exception e) {
            seen.add(
                    e instanceof Refusal
                            ? "Refusal: " + e.getMessage()
                            : e.getClass().getSimpleName());
            exceptions.add(e);
        }
    }

    /** Notes what the node's {@code @Cacheable} method gives for the row. */
    void seeRead(Node node, Row row) {
        see(() -> node.read(row));
    }

    /** Notes {@code returned}, or the exception. */
    void seeEnd(Runnable call) {
        see(() -> {
            call.run();
            return "returned";
        });
    }

    List<String> seen() {
        return List.copyOf(seen);
    }

    List<String> rows() {
        return rows.stream().map(Row::peek).map(String::valueOf).toList();
    }

    /** Describes the exceptions that the application did not throw itself, for the message of a failed test. */
    String stackTraces() {
        StringBuilder text = new StringBuilder();
        for (Throwable exception : exceptions.stream()
                .filter(e -> !(e instanceof Refusal))
                .limit(2)
                .toList()) {
            Stream.iterate(exception, Objects::nonNull, Throwable::getCause)
                    .limit(4)
                    .forEach(cause -> {
                        text.append("\n  ").append(cause);
                        Stream.of(cause.getStackTrace())
                                .limit(8)
                                .forEach(frame -> text.append("\n    at ").append(frame));
                    });
        }
        return text.toString();
    }
}
