package io.cacheguard.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects which of Spring's caches are guarded, as far as they fit in a table. It is public for the starter's own use only. */
public final class CacheTable implements CacheVerdicts {
    private static final Logger LOG = LoggerFactory.getLogger(CacheTable.class);
    private static final int MAX_ROWS = 200;
    private static final String UNDECIDED = "not yet used; its manager or resolver decides at the first call";

    /** By name, why a cache is not guarded; empty if it is. */
    private final Map<String, String> reasons = new ConcurrentHashMap<>();

    private final Set<String> predicted = ConcurrentHashMap.newKeySet();
    private final Set<String> metered = ConcurrentHashMap.newKeySet();
    private final Supplier<String> reasonForAll;

    /** Takes what tells why no cache at all is guarded just now, or gives the empty text. */
    public CacheTable(Supplier<String> reasonForAll) {
        this.reasonForAll = reasonForAll;
    }

    /** Notes why a cache is not guarded, or that it is. */
    public void note(String cache, Optional<String> refusal) {
        if (reasons.size() < MAX_ROWS || reasons.containsKey(cache)) {
            reasons.put(cache, refusal.orElse(""));
            predicted.remove(cache);
        }
    }

    /** Like {@link #note}, for a cache that its manager has yet to make. */
    public void predict(String cache, Optional<String> refusal) {
        note(cache, refusal);
        predicted.add(cache);
    }

    /** Lists a cache of which only the name is known. */
    public void mention(String cache) {
        if (!reasons.containsKey(cache)) {
            predict(cache, Optional.of(UNDECIDED));
        }
    }

    public boolean isUndecided(String cache) {
        return predicted.contains(cache) || !reasons.containsKey(cache);
    }

    @Override
    public List<CacheVerdict> list() {
        String forAll = reasonForAll.get();
        List<CacheVerdict> verdicts = new ArrayList<>();
        new TreeMap<>(reasons).forEach((cache, own) -> {
            String reason = own.isEmpty() ? forAll : own;
            verdicts.add(new CacheVerdict(cache, reason.isEmpty(), reason));
        });
        return verdicts;
    }

    public void meteredBySpring(String cache) {
        metered.add(cache);
    }

    @Override
    public boolean hasSpringsMeters(String cache) {
        return metered.contains(cache);
    }

    public void log() {
        List<CacheVerdict> verdicts = list();
        int width = verdicts.stream()
                .mapToInt(verdict -> verdict.cache().length())
                .max()
                .orElse(0);
        if (width > 0) {
            LOG.info(
                    "Spring's caches:{}",
                    verdicts.stream()
                            .map(verdict -> ("%n  %-" + width + "s  %s")
                                    .formatted(
                                            verdict.cache().replaceAll("\\p{C}", "?"),
                                            verdict.guarded() ? "guarded" : "not guarded: " + verdict.reason()))
                            .collect(Collectors.joining()));
        }
    }
}
