// Tells of something that has happened, for a while.

import { byId, show } from './dom.js';

const MILLIS = 60_000;

let timer;

export function notify(text) {
  show(byId('notice'), text);
  clearTimeout(timer);
  timer = setTimeout(() => show(byId('notice'), ''), MILLIS);
}
