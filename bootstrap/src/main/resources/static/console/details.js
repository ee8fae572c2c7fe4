// The state of one cache on this node, and its hottest keys.

import { byId, show, showRows } from './dom.js';
import { bytes, count, number, percent } from './format.js';
import { inspect } from './key.js';

const HOT_KEYS = 5;

const hotKeys = byId('hot-keys');
let shownCache;

export function showDetails(cache) {
  const { filter, near, switches, audit } = cache;
  const found = `${count(audit.mismatches, 'mismatch', 'mismatches')} in ${number(audit.checks)}`;
  const sampled = switches.audit ? `${percent(switches.audit)} of hits` : 'off';
  show(byId('filter'), describeFilter(filter));
  show(byId('near'), `${number(near.copies)} in ${bytes(near.bytes)}`);
  show(byId('evictions'), number(near.evictions));
  show(byId('limit'), `${count(switches.concurrentLoads, 'load')} at once`);
  show(byId('audit-state'), audit.checks ? `${sampled}, ${found}` : sampled, audit.mismatches ? 'bad' : '');
  byId('mismatched').parentElement.hidden = audit.mismatchedKeys.length === 0;
  show(byId('mismatched'), audit.mismatchedKeys.join(', '), 'bad');
  showHotKeys(cache);
}

function describeFilter(filter) {
  if (!filter) {
    return 'none';
  }
  if (!filter.ready) {
    return 'not built yet, so all keys pass';
  }
  return `${filter.building ? 'rebuilding' : 'ready'}, ${number(filter.keys)} of ${count(filter.capacity, 'key')}`;
}

function showHotKeys(cache) {
  // A key must not change under the keyboard or the pointer.
  if (cache.name === shownCache && hotKeys.querySelector('button:focus, button:hover')) {
    return;
  }
  shownCache = cache.name;
  showRows(hotKeys, 'hot-key', cache.hottestKeys.slice(0, HOT_KEYS), (row, { key, perSecond }) => {
    show(row.key, key);
    show(row.reads, `about ${number(perSecond)}/s`);
    row.key.title = `Inspect ${key}`;
    row.key.onclick = () => inspect(key);
  });
  byId('no-hot-keys').hidden = cache.hottestKeys.length > 0;
}
