// A cache's switches. A poll updates only the fields that the user is not editing, and only edited ones are sent.

import * as api from './api.js';
import { act, byId, show } from './dom.js';
import { onSelection, selectedCache } from './selection.js';

const form = byId('switches');
const outcome = byId('switches-outcome');
const edited = new Set();

const FIELDS = [
  {
    name: 'audit',
    input: byId('audit'),
    read: (input) => `${input.valueAsNumber}%`,
    write: (input, share) => (input.value = Number((100 * share).toPrecision(10))),
  },
  {
    name: 'concurrentLoads',
    input: byId('concurrent-loads'),
    read: (input) => `${input.valueAsNumber}`,
    write: (input, loads) => (input.value = loads),
  },
  {
    name: 'bypass',
    input: byId('bypass'),
    read: (input) => `${input.checked}`,
    write: (input, on) => (input.checked = on),
  },
];

form.addEventListener('input', (event) => {
  edited.add(event.target);
  show(outcome, 'Not applied yet.', 'warn');
});

form.addEventListener('submit', (event) => {
  event.preventDefault();
  act([event.submitter], outcome, apply);
});

byId('defaults').addEventListener('click', (event) => {
  act([event.target], outcome, () => send(FIELDS.map(({ name }) => [name, 'default'])));
});

onSelection(() => {
  edited.clear();
  show(outcome, '');
});

export function showSwitches(switches) {
  for (const { name, input, write } of FIELDS) {
    input.labels[0].querySelector('mark').hidden = !switches.overridden.includes(name);
    if (!edited.has(input) && input !== document.activeElement) {
      write(input, switches[name]);
    }
  }
}

function apply() {
  const changes = FIELDS.filter(({ input }) => edited.has(input)).map(({ name, input, read }) => [name, read(input)]);
  return changes.length ? send(changes) : 'Nothing was changed.';
}

async function send(changes) {
  const switches = await api.command('switches', { cache: selectedCache(), ...Object.fromEntries(changes) });
  edited.clear();
  showSwitches(switches);
  return 'Applied.';
}
