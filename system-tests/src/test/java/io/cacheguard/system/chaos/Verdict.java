package io.cacheguard.system.chaos;

import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * What the checker found.
 *
 * @param answers how many answers it checked, of which a batch has one for each key
 * @param unansweredCommits writes that were committed although their clients never heard so
 * @param excused for each answer that missed only such a write, the microseconds since that write
 */
record Verdict(List<Violation> violations, long answers, long unansweredCommits, LongSummaryStatistics excused) {}
