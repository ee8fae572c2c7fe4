// Turns a node's ever-growing counters into what happened lately. All times are the node's uptime.

export const WINDOW_MILLIS = 60_000;

/** Longer without a poll, and nobody knows when within that time the reads came. */
const GAP_MILLIS = 6000;

let samples = [];
let node;

/** Returns whether the counters began anew, in which case all that came before is dropped. */
export function record(overview) {
  const time = overview.uptimeMillis;
  const reset = samples.length > 0 && (overview.node !== node || time < samples.at(-1).time);
  node = overview.node;
  samples = reset ? [] : samples.filter((sample) => sample.time < time && time - sample.time <= WINDOW_MILLIS);
  samples.push({ time, caches: new Map(overview.caches.map((cache) => [cache.name, countersOf(cache)])) });
  return reset;
}

/** Returns the counts since the node started. */
export const total = (cache) => samples.at(-1).caches.get(cache);

/** Returns the counts of at most the last so many milliseconds, and the `seconds` that they span. */
export function recent(cache, millis) {
  const last = samples.at(-1);
  return between(cache, samples.find((sample) => last.time - sample.time <= millis), last);
}

/** Returns the counts from each poll to the next, and how many seconds `ago` that was. A gap has no counts. */
export function steps(cache) {
  return samples.slice(1).map((sample, previous) => ({
    ago: (samples.at(-1).time - sample.time) / 1000,
    counts: sample.time - samples[previous].time > GAP_MILLIS ? null : between(cache, samples[previous], sample),
  }));
}

function countersOf({ answers, loads, shed }) {
  const reads = Object.values(answers).reduce((sum, answered) => sum + answered, 0);
  return { ...answers, reads, shed, loads: loads.count, failed: loads.failed, loadMillis: loads.totalMillis };
}

function between(cache, from, to) {
  const counts = { seconds: (to.time - from.time) / 1000 };
  for (const name of Object.keys(total(cache))) {
    counts[name] = (to.caches.get(cache)?.[name] ?? 0) - (from.caches.get(cache)?.[name] ?? 0);
  }
  return counts;
}
