package io.cacheguard.springtests;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Makes a sequence from a seed. Outside the steps that say otherwise, no intended difference applies to it. */
final class RandomSteps {

    static final int KEYS = 4;

    private static final List<Step.Action> ALL = List.of(Step.Action.values());

    /** What a transaction may do with a key that it has used: these give the same whether or not the entry is there. */
    private static final List<Step.Action> WRITES =
            List.of(Step.Action.SAVE, Step.Action.PUT, Step.Action.UPDATE, Step.Action.EVICT);

    private final Random random;
    private final MethodStyle style;
    private int versions;

    /** The keys that the outermost running transaction, with those inside it, has used; and those of them to settle. */
    private final Set<Integer> used = new TreeSet<>();

    private final Set<Integer> unsettled = new TreeSet<>();

    private RandomSteps(Random random, MethodStyle style) {
        this.random = random;
        this.style = style;
    }

    static List<Step> of(Random random, MethodStyle style, int length) {
        return new RandomSteps(random, style).sequence(length);
    }

    private List<Step> sequence(int length) {
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            int node = random.nextInt(2);
            if (random.nextInt(6) == 0) {
                steps.add(transaction(node, IntStream.range(0, KEYS).boxed().toList(), true));
                unsettled.forEach(key -> steps.add(new Step.Settle(node, key)));
                used.clear();
                unsettled.clear();
            } else {
                steps.add(new Step.Call(node, anyAction(), random.nextInt(KEYS), nextValue(), true));
            }
        }
        return steps;
    }

    private Step transaction(int node, List<Integer> keys, boolean outermost) {
        Ending ending = random.nextInt(3) == 0 ? Ending.ROLLBACK : Ending.COMMIT;
        List<Step> steps = new ArrayList<>();
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            // An inner transaction would wait for the outer one's row locks, so it gets the other keys.
            List<Integer> unused =
                    keys.stream().filter(key -> !used.contains(key)).toList();
            if (outermost && !unused.isEmpty() && random.nextInt(4) == 0) {
                steps.add(transaction(node, unused, false));
            } else {
                steps.add(callInTransaction(node, pick(keys), ending));
            }
        }
        return new Step.Transaction(node, ending, steps);
    }

    private Step callInTransaction(int node, int key, Ending ending) {
        boolean firstUse = used.add(key);
        if (!firstUse || ending == Ending.ROLLBACK) {
            unsettled.add(key);
        }
        // An asynchronous read runs outside the transaction, where it would load the row as it was before.
        Step.Action action =
                firstUse ? anyAction() : style.isBlocking() && random.nextBoolean() ? Step.Action.READ : pick(WRITES);
        if (action.clears()) {
            IntStream.range(0, KEYS).forEach(used::add);
            unsettled.addAll(used);
        }
        return new Step.Call(node, action, key, nextValue(), firstUse);
    }

    private Step.Action anyAction() {
        return random.nextInt(3) == 0 ? Step.Action.READ : pick(ALL);
    }

    private String nextValue() {
        return random.nextInt(6) == 0 ? null : "v" + ++versions;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
