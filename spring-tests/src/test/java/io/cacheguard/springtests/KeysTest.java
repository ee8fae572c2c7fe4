package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

class KeysTest {

    static class Paged {
        final int page;

        Paged(int page) {
            this.page = page;
        }
    }

    /** Has its page in its text, but not in {@code equals}. */
    static final class Query extends Paged {
        private final long shop;

        Query(long shop, int page) {
            super(page);
            this.shop = shop;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Query query && query.shop == shop;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(shop);
        }

        @Override
        public String toString() {
            return "Query(" + shop + ", page " + page + ")";
        }
    }

    static final class Filters extends HashMap<String, Long> {
        private static final long serialVersionUID = 1;
        private final int page;

        Filters(long shop, int page) {
            super(Map.of("shop", shop));
            this.page = page;
        }

        @Override
        public String toString() {
            return super.toString() + " page " + page;
        }
    }

    record ShopId(long value) {
        @Override
        public String toString() {
            return Long.toString(value);
        }
    }

    /** Has no {@code toString}. */
    static final class Unprintable {
        private final long id;

        Unprintable(long id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Unprintable key && key.id == id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    /** Has neither {@code toString} nor {@code hashCode}. */
    static final class Anonymous {
        final long id;

        Anonymous(long id) {
            this.id = id;
        }
    }

    /** Prints its array with an identity hash. */
    @SuppressWarnings("ArrayRecordComponent") // That is the mistake under test.
    record Ids(long[] values) {}

    @Test
    void aPageThatOnlyTheTextOfAnInheritingKeyShowsIsKeptApart() {
        ORDINARY.check(always("page 1", "page 2", "page 1", "page 2"), run -> {
            long shop = run.row("any").id();
            readPages(run, new Query(shop, 1), new Query(shop, 2));
        });
    }

    @Test
    void aPageThatASubclassOfHashMapAddsIsKeptApart() {
        ORDINARY.check(always("page 1", "page 2", "page 1", "page 2"), run -> {
            long shop = run.row("any").id();
            readPages(run, new Filters(shop, 1), new Filters(shop, 2));
        });
    }

    private static void readPages(Run run, Object first, Object second) {
        run.see(() -> run.first().shops().find(first, () -> "page 1"));
        run.see(() -> run.first().shops().find(second, () -> "page 2"));
        run.see(() -> run.second().shops().find(first, () -> "not cached"));
        run.see(() -> run.second().shops().find(second, () -> "not cached"));
    }

    @Test
    void aLongOfNineteenDigitsIsEvictedByItsText() {
        evictByLookAlike(id -> Long.MAX_VALUE - id, id -> Long.toString(Long.MAX_VALUE - id));
    }

    @Test
    void aValueObjectIsEvictedByItsNumber() {
        evictByLookAlike(ShopId::new, id -> id);
    }

    @Test
    void aNumberIsEvictedByItsValueObject() {
        evictByLookAlike(id -> id, ShopId::new);
    }

    private static void evictByLookAlike(Function<Long, Object> readBy, Function<Long, Object> evictedBy) {
        ORDINARY.check(always("old", "new"), run -> {
            Row row = run.row("old");
            run.see(() -> run.first().shops().find(readBy.apply(row.id()), row::read));
            run.second().shops().update(evictedBy.apply(row.id()), () -> row.write("new"));
            run.see(() -> run.first().shops().find(readBy.apply(row.id()), row::read));
        });
    }

    @Test
    void aListKeyIsEvictedByItsTextAndByAListOfOtherTypes() {
        ORDINARY.check(always("old", "newer", "newest"), run -> {
            Row row = run.row("old");
            Callable<String> read = () -> run.first().shops().findIn("eu", row.id(), row::read);
            run.see(read);
            run.second().shops().update("eu," + row.id(), () -> row.write("newer"));
            run.see(read);
            run.second().shops().update(List.of("eu", (int) row.id()), () -> row.write("newest"));
            run.see(read);
        });
    }

    @Test
    void aPutIsReadByAKeyThatPrintsAlike() {
        ORDINARY.check(always("put", 0), run -> {
            Row row = run.row("old");
            run.second().shops().save("" + row.id(), () -> row.write("put"));
            run.seeRead(run.first(), row);
            run.see(row::reads);
        });
    }

    @Test
    void keysThatPrintAlikeDoNotShareALoadedValue() {
        ORDINARY.check(
                onSpring("by number", "by number").but(Difference.LOOK_ALIKE_KEYS, "by number", "by text"), run -> {
                    long id = run.row("any").id();
                    run.see(() -> run.first().shops().find(id, () -> "by number"));
                    run.see(() -> run.first().shops().find("" + id, () -> "by text"));
                });
    }

    @Test
    void aKeyWithoutTextIsCachedAndEvicted() {
        String refused = "IllegalStateException";
        ORDINARY.check(
                onSpring(refused, refused, refused, refused, 0)
                        .but(Difference.UNPRINTABLE_KEY, "old", "old", "returned", "new", 2),
                run -> {
                    Row row = run.row("old");
                    Shops shops = run.first().shops();
                    run.see(() -> shops.find(new Unprintable(row.id()), row::read));
                    run.see(() -> shops.find(new Unprintable(row.id()), row::read));
                    run.seeEnd(() -> shops.update(new Unprintable(row.id()), () -> row.write("new")));
                    run.see(() -> shops.find(new Unprintable(row.id()), row::read));
                    run.see(row::reads);
                });
    }

    @Test
    void aKeyWithAPartThatPrintsAnIdentityHashIsCachedForAllNodes() {
        isCachedDespiteItsIdentityHash(id -> new SimpleKey("eu", new Anonymous(id)));
    }

    @Test
    void aRecordThatPrintsItsArraysIdentityHashIsCachedForAllNodes() {
        isCachedDespiteItsIdentityHash(id -> new Ids(new long[] {id}));
    }

    private static void isCachedDespiteItsIdentityHash(Function<Long, Object> newKey) {
        ORDINARY.check(
                onSpring("value", "value", 2).butOnBothNodes(Difference.UNPRINTABLE_KEY, "value", "value", 1), run -> {
                    Row row = run.row("value");
                    run.see(() -> run.first().shops().find(newKey.apply(row.id()), row::read));
                    run.see(() -> run.second().shops().find(newKey.apply(row.id()), row::read));
                    run.see(row::reads);
                });
    }
}
