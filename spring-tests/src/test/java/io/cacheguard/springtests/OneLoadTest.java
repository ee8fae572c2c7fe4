package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.onSpring;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each crowd needs the processor for a moment, and must be served before its callers stop waiting, so they take turns. */
@Execution(ExecutionMode.SAME_THREAD)
class OneLoadTest {

    private static final Expected ONE_LOAD =
            onSpring("[value]", "many loads").butOnBothNodes(Difference.ONE_LOAD, "[value]", "one load");

    @ParameterizedTest
    @EnumSource
    void aHundredCallersShareOneLoad(MethodStyle style) {
        ORDINARY.check(ONE_LOAD, run -> Races.crowd(run, 100, style::find));
    }

    @Test
    void aHundredCallersOfAMethodOnAGuardedAndAnUnguardedCacheShareOneLoad() {
        ORDINARY.check(
                ONE_LOAD,
                run -> Races.crowd(
                        run, 100, (node, key, body) -> node.bean(Pages.class).findInLocalAndRedis(key, body)));
    }

    @Test
    void aHundredCallersOfGetWithALoaderShareOneLoad() {
        ORDINARY.check(
                ONE_LOAD,
                run -> Races.crowd(
                        run, 100, (node, key, body) -> node.cache("stock").get(key, body::get)));
    }
}
