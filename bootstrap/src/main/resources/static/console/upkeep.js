// Rebuilds a cache's filter, and clears a cache once that is confirmed.

import * as api from './api.js';
import { act, byId, show } from './dom.js';
import { onSelection, selectedCache } from './selection.js';

const outcome = byId('upkeep-outcome');
const dialog = byId('confirm-clear');

byId('rebuild').addEventListener('click', () => send('rebuild-filter', selectedCache(), 'The rebuild has begun.'));

byId('clear').addEventListener('click', () => {
  const cache = selectedCache();
  show(byId('confirm-cache'), cache);
  dialog.onsubmit = (event) => {
    if (event.submitter.value === 'clear') {
      send('clear', cache, `${cache} is cleared.`);
    }
  };
  dialog.showModal();
});

onSelection(() => show(outcome, ''));

export function showUpkeep(cache) {
  byId('rebuild-setting').hidden = !cache.filter;
}

function send(command, cache, done) {
  act([byId('rebuild'), byId('clear')], outcome, async () => {
    await api.command(command, { cache });
    return done;
  });
}
