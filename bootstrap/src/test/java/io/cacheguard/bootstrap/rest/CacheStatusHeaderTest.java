package io.cacheguard.bootstrap.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.Source;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class CacheStatusHeaderTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            NEAR,        FILTER,      CacheGuard; hit; detail=filter
            STORE,       FILTER,      CacheGuard; hit; detail=store
            STORE,       SHARED_LOAD, CacheGuard; fwd=miss; collapsed
            ORIGIN,      SHARED_LOAD, CacheGuard; fwd=miss
            ORIGIN,      STALE,       CacheGuard; hit; detail=stale
            FALLBACK,    STALE,       CacheGuard; detail=fallback
            """)
    void theFarthestSourceDescribesAList(Source one, Source other, String header) {
        List<Answer<Object>> answers =
                List.of(new Answer<>(Optional.empty(), one), new Answer<>(Optional.empty(), other));

        assertThat(CacheStatusHeader.of(answers)).isEqualTo(header);
    }
}
