// What the guard is doing for the origin: the headline, the rates and the share of each tier.

import { showChart } from './chart.js';
import { append, byId, show, showShare } from './dom.js';
import { count, duration, number, percent } from './format.js';
import * as history from './history.js';

const RATE_MILLIS = 5000;

/** The node remembers its slowest load for at least so long. */
const LOAD_TIME_MILLIS = 10_000;

const TIERS = [
  { source: 'near', name: 'Near copy', meaning: 'From this node’s memory' },
  { source: 'store', name: 'Store', meaning: 'From the cache that nodes share' },
  { source: 'filter', name: 'Key filter', meaning: 'Known not to exist' },
  { source: 'sharedLoad', name: 'Shared load', meaning: 'Waited for another caller’s query' },
  { source: 'origin', name: 'Origin', meaning: 'Queried the database' },
  { source: 'stale', name: 'Stale', meaning: 'An expired entry stood in', optIn: true },
  { source: 'fallback', name: 'Fallback', meaning: 'The fallback stood in', optIn: true },
].map((tier) => {
  const row = append(byId('tiers'), 'tier');
  const segment = byId('tier-bar').appendChild(document.createElement('span'));
  row.root.dataset.series = segment.dataset.series = tier.source;
  show(row.name, tier.name);
  show(row.meaning, tier.meaning);
  return { ...tier, row, segment };
});

export function showTraffic(cache) {
  const total = history.total(cache.name);
  const lately = history.recent(cache.name, history.WINDOW_MILLIS);
  const [counts, period] = lately.reads
    ? [lately, `in the last ${Math.round(lately.seconds)} s`]
    : [total, 'since it started'];
  showHeadline(counts, period);
  showTiers(counts);
  showRates(history.recent(cache.name, RATE_MILLIS), total);
  showLoadTime(history.recent(cache.name, LOAD_TIME_MILLIS), total, cache.loads.recentMaxMillis);
  showWarnings(cache, lately);
  showChart(history.steps(cache.name));
}

function showHeadline({ reads, origin, loads }, period) {
  if (reads) {
    show(byId('headline'), `${percent(1 - origin / reads)} of reads never reached the database`);
    show(byId('subline'), `This node answered ${count(reads, 'read')} with ${count(loads, 'query', 'queries')} ${period}.`);
  } else {
    show(byId('headline'), 'No reads yet');
    show(byId('subline'), 'Send some sample reads, or run a drill below, to see what the guard spares the database.');
  }
}

function showTiers(counts) {
  for (const { source, optIn, row, segment } of TIERS) {
    const share = counts.reads ? counts[source] / counts.reads : 0;
    row.root.hidden = Boolean(optIn) && share === 0;
    show(row.share, counts.reads ? percent(share) : '–');
    showShare(segment, share);
  }
}

function showRates(now, total) {
  for (const name of ['reads', 'loads', 'shed']) {
    show(byId(name), now.seconds ? `${number(now[name] / now.seconds)}/s` : '–');
    show(byId(`${name}-note`), `${number(total[name])} in all`);
  }
}

function showLoadTime(now, total, recentMax) {
  const { loads, loadMillis } = now.loads ? now : total;
  show(byId('load-time'), loads ? duration(loadMillis / loads) : '–');
  show(byId('load-time-note'), now.loads ? `slowest ${duration(recentMax)}` : 'since the start');
}

/** Without figures, which would have a screen reader repeat them at every poll. */
function showWarnings(cache, lately) {
  const warnings = [
    cache.switches.bypass && 'Bypass is on: every read goes to the origin.',
    lately.failed > 0 && 'Loads have failed in the last minute.',
    lately.shed > 0 && 'Loads were shed in the last minute, to protect the origin.',
    cache.audit.mismatches > 0 && 'The audit has found hits that differ from the origin: some write does not invalidate.',
  ];
  show(byId('warnings'), warnings.filter(Boolean).join(' '), 'warn');
}
