// Lists the drills, runs them, and shows both sides of each.

import * as api from './api.js';
import { act, append, byId, show, showRows, showShare } from './dom.js';
import { duration, number } from './format.js';

const SIDES = ['cacheAside', 'guarded'];

const FIGURES = [
  { name: 'Origin loads', of: (side) => side.originLoads, format: number },
  { name: 'Most at once', of: (side) => side.peakOriginConcurrency, format: number },
  { name: 'Median read', of: (side) => side.latencyMillis.p50, format: duration },
  { name: 'p99 read', of: (side) => side.latencyMillis.p99, format: duration },
  { name: 'Refused', of: (side) => side.refusedCalls, format: number },
  { name: 'Old reads', of: (side) => side.oldReads, format: number },
];

const runners = [];

byId('run-all').addEventListener('click', async () => {
  if (byId('run-all').ariaDisabled !== 'true') {
    for (const run of runners) {
      await run();
    }
  }
});

/** Does nothing once the drills are listed. */
export async function listDrills() {
  if (runners.length === 0) {
    runners.push(...(await api.drills()).map(addCard));
  }
}

function addCard({ name, title, scenario }) {
  const card = append(byId('drills'), 'drill');
  card.root.id = `drill-${name}`;
  card.run.ariaLabel = `Run: ${title}`;
  show(card.title, title);
  show(card.scenario, scenario);
  const run = () => {
    const buttons = [byId('run-all'), ...byId('drills').querySelectorAll('button')];
    return act(buttons, card.outcome, () => runDrill(name, card), 'Running for a few seconds…');
  };
  card.run.addEventListener('click', run);
  return run;
}

async function runDrill(name, card) {
  const report = await api.runDrill(name);
  showRows(card.figures, 'figure', FIGURES, (row, figure) => {
    const values = SIDES.map((side) => figure.of(report[side]));
    show(row.name, figure.name);
    SIDES.forEach((side, index) => {
      show(row[side], figure.format(values[index]));
      showShare(row[side], values[index] / Math.max(...values) || 0);
    });
  });
  card.table.hidden = false;
  return `On ${report.store} and ${report.lock}.`;
}
