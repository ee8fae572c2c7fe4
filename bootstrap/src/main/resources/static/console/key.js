// Inspects, warms and invalidates one key.

import * as api from './api.js';
import { act, byId, show } from './dom.js';
import { bytes, duration } from './format.js';
import { onSelection, selectedCache } from './selection.js';

const form = byId('key-form');
const outcome = byId('key-outcome');

const ACTIONS = {
  inspect: async (cache, key) => describe(key, await api.entry(cache, key)),
  warm: async (cache, key) => describe(key, await api.command('warm', { cache, key })),
  invalidate: async (cache, key) => {
    await api.command('invalidate', { cache, key });
    return `${key} is invalidated.`;
  },
};

form.addEventListener('submit', (event) => {
  event.preventDefault();
  run(event.submitter.value, byId('key').value);
});

onSelection(() => {
  show(outcome, '');
  showValue(null);
});

export function inspect(key) {
  byId('key').value = key;
  byId('key').focus();
  form.scrollIntoView({ block: 'center' });
  run('inspect', key);
}

function run(action, key) {
  act([...form.querySelectorAll('button')], outcome, () => {
    showValue(null);
    return ACTIONS[action](selectedCache(), key);
  });
}

/** A text can mean several keys, as in a cache with a scope. */
function describe(key, { entries }) {
  const values = entries.filter((entry) => !entry.absent).map((entry) => entry.value);
  showValue(values.length ? values.join('\n\n') : null);
  return entries.map(describeEntry).join(' ') || `${key} is not cached.`;
}

function describeEntry(entry) {
  const expiry = entry.expiresInMillis > 0 ? `expires in ${duration(entry.expiresInMillis)}` : 'expired';
  const content = entry.absent ? 'as absent' : `in ${bytes(entry.bytes)}`;
  return `${entry.key} is cached ${content}, loaded in ${duration(entry.loadMillis)}, ${expiry}.`;
}

function showValue(value) {
  byId('value').hidden = value == null;
  show(byId('value'), value ?? '');
}
