// A minute of reads of shops, so that an idle service has something to show. It writes nothing.

import * as api from './api.js';
import { byId, show } from './dom.js';
import { notify } from './notice.js';

const MILLIS = 60_000;
const PAUSE_MILLIS = 50;

const button = byId('sample');
const label = button.textContent;
let endsAt = 0;
let running = false;

button.addEventListener('click', () => {
  endsAt = running ? 0 : performance.now() + MILLIS;
  if (!running) {
    sendReads();
  }
});

async function sendReads() {
  running = true;
  show(button, 'Stop sample reads');
  try {
    while (performance.now() < endsAt) {
      await api.readShops(Array.from({ length: 8 }, anyId));
      await new Promise((resume) => setTimeout(resume, PAUSE_MILLIS));
    }
  } catch (failure) {
    notify(`The sample reads were stopped by an error: ${failure.message}.`);
  } finally {
    running = false;
    show(button, label);
  }
}

/** Mostly one of the first ten shops, the lower the likelier, and now and then an id that no shop has. */
function anyId() {
  return Math.random() < 0.1 ? -Math.ceil(1e6 * Math.random()) : 1 + Math.floor(10 * Math.random() ** 2);
}
