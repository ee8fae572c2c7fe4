package io.cacheguard.system.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Collects the operations of all clients, and numbers their writes. */
final class Recorder {

    final RunClock clock = new RunClock();

    private final List<Operation> operations = Collections.synchronizedList(new ArrayList<>());
    private final AtomicLong writes = new AtomicLong();

    long nextWrite() {
        return writes.incrementAndGet();
    }

    Operation add(Operation operation) {
        operations.add(operation);
        return operation;
    }

    int count() {
        return operations.size();
    }

    List<Operation> operations() {
        return List.copyOf(operations);
    }
}
