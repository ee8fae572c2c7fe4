package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Expected.withStarter;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OvertakenLoadsTest {

    private static final Expected NO_OLD_VALUE =
            onSpring("old", "old").butOnBothNodes(Difference.OVERTAKEN_LOAD, "new", "new");
    private static final Expected NO_OLD_VALUE_AFTER_OWN_WRITE =
            onSpring("old", "old").but(Difference.OVERTAKEN_LOAD, "new", "new");

    @ParameterizedTest
    @EnumSource
    void aLoadThatAnEvictionOvertakesIsNotCached(MethodStyle style) {
        ORDINARY.check(
                NO_OLD_VALUE,
                run -> Races.overtake(
                        run, style::find, row -> style.update(run.second(), row.id(), () -> row.write("new"))));
    }

    @ParameterizedTest
    @EnumSource
    void aLoadDoesNotReplaceAPutThatOvertookIt(MethodStyle style) {
        ORDINARY.check(
                NO_OLD_VALUE_AFTER_OWN_WRITE,
                run -> Races.overtake(
                        run, style::find, row -> style.save(run.second(), row.id(), () -> row.write("new"))));
    }

    @Test
    void anOvertakenLoadStaysOutOfTheMethodsUnguardedCacheToo() {
        ORDINARY.check(
                NO_OLD_VALUE_AFTER_OWN_WRITE,
                run -> Races.overtake(
                        run,
                        (node, key, body) -> node.bean(Pages.class).findInLocalAndRedis(key, body),
                        row -> run.first().bean(Pages.class).updateInLocalAndRedis(row.id(), () -> row.write("new"))));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPageThatIsMadeFromACachedShopIsNeverOldAfterOneCallEvictsBoth(boolean pagesFirst) {
        ORDINARY.check(withStarter(Difference.OVERTAKEN_LOAD, List.of()), run -> {
            Row row = run.row("0");
            Function<Node, String> render = node -> node.bean(Pages.class).render(row.id(), () -> node.read(row));
            Pages writer = run.first().bean(Pages.class);
            BiConsumer<Object, Runnable> update = pagesFirst ? writer::updatePagesFirst : writer::updateShopsFirst;

            AtomicBoolean writing = new AtomicBoolean(true);
            List<CompletableFuture<Void>> readers = Stream.of(run.first(), run.second())
                    .map(node -> CompletableFuture.runAsync(
                            () -> {
                                while (writing.get()) {
                                    assertThat(render.apply(node)).isNotNull();
                                }
                            },
                            Threads.POOL))
                    .toList();
            List<String> oldPages = new ArrayList<>();
            try {
                for (int round = 1; round <= 200; round++) {
                    String version = "" + round;
                    update.accept(row.id(), () -> row.write(version));
                    String page = render.apply(run.second());
                    if (!page.equals(version)) {
                        oldPages.add(page + " after " + version);
                    }
                }
            } finally {
                writing.set(false);
            }
            readers.forEach(Threads::resultOf);
            run.see(() -> oldPages);
        });
    }
}
