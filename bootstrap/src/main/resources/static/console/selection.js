// Which cache the page is about.

import { byId, show } from './dom.js';

const select = byId('cache');

export const selectedCache = () => select.value;

export const onSelection = (listener) => select.addEventListener('change', listener);

/** Offers the caches, and returns the chosen one. It only adds and removes options, so that an open list stays open. */
export function choose(caches) {
  const names = caches.map((cache) => cache.name);
  [...select.options].filter((option) => !names.includes(option.value)).forEach((option) => option.remove());
  names.forEach((name, index) => {
    if (select.options[index]?.value !== name) {
      select.add(new Option(name, name), index);
    }
  });
  show(document.querySelector('.cache-name'), select.value);
  return caches.find((cache) => cache.name === select.value);
}
