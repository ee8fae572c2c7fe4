package io.cacheguard.spring.operations;

import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.admin.HotKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One cache on this node, as the endpoint shows it. */
record CacheSummary(
        String name,
        Answers answers,
        Loads loads,
        long shed,
        Audit audit,
        SwitchesView switches,
        List<HotKey> hottestKeys,
        CacheStatus.@Nullable Filter filter,
        Near near,
        boolean warmable,
        CachePolicy policy) {

    private static final int HOTTEST_KEYS = 10;

    record Answers(long near, long filter, long store, long sharedLoad, long origin, long stale, long fallback) {
        static Answers of(Counters<Source> answers) {
            return new Answers(
                    answers.get(Source.NEAR),
                    answers.get(Source.FILTER),
                    answers.get(Source.STORE),
                    answers.get(Source.SHARED_LOAD),
                    answers.get(Source.ORIGIN),
                    answers.get(Source.STALE),
                    answers.get(Source.FALLBACK));
        }
    }

    /** The count and the times include the loads that failed. */
    record Loads(long count, long failed, double totalMillis, double recentMaxMillis) {
        static Loads of(CacheCounts cache) {
            long failed = cache.counts.get(Count.FAILED_LOADS);
            return new Loads(
                    cache.counts.get(Count.LOADS) + failed,
                    failed,
                    cache.counts.get(Count.LOAD_NANOS) / 1e6,
                    cache.slowestLoad.get().toNanos() / 1e6);
        }
    }

    record Audit(long checks, long mismatches, List<String> mismatchedKeys) {}

    record Near(long copies, long bytes, long evictions) {}

    static CacheSummary of(CacheAdmin admin, CacheCounts cache) {
        CacheStatus status = admin.status();
        return new CacheSummary(
                cache.name,
                Answers.of(cache.answers),
                Loads.of(cache),
                cache.counts.get(Count.SHED_LOADS),
                new Audit(
                        cache.counts.get(Count.AUDIT_CHECKS),
                        cache.counts.get(Count.AUDIT_MISMATCHES),
                        status.mismatches()),
                SwitchesView.of(status),
                admin.hottest(HOTTEST_KEYS),
                status.filter().orElse(null),
                new Near(status.nearCopies(), status.nearBytes(), status.nearEvictions()),
                status.warmable(),
                status.policy());
    }
}
