package io.cacheguard.bootstrap.rest;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.Source;
import java.util.Collection;
import java.util.Comparator;

/** The RFC 9211 header that says where an answer came from. */
final class CacheStatusHeader {

    static final String NAME = "Cache-Status";

    private static final String CACHE = "CacheGuard";

    private CacheStatusHeader() {}

    /** Several answers are described by the one that came from farthest away, which is the order of {@link Source}. */
    static String of(Collection<? extends Answer<?>> answers) {
        return answers.stream()
                .map(Answer::source)
                .max(Comparator.naturalOrder())
                .map(CacheStatusHeader::of)
                .orElse(CACHE);
    }

    static String of(Source source) {
        return CACHE + "; " + parameters(source);
    }

    private static String parameters(Source source) {
        return switch (source) {
            case NEAR -> "hit; detail=near";
            case FILTER -> "hit; detail=filter";
            case STORE -> "hit; detail=store";
            case SHARED_LOAD -> "fwd=miss; collapsed";
            case ORIGIN -> "fwd=miss";
            case STALE -> "hit; detail=stale";
            case FALLBACK -> "detail=fallback";
        };
    }
}
