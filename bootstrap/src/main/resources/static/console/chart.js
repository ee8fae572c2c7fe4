// Reads against origin loads, per second.

import uPlot from '../webjars/uplot/dist/uPlot.esm.js';
import { byId } from './dom.js';
import { WINDOW_MILLIS } from './history.js';

const HEIGHT = 190;

const host = byId('chart');
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** Looked up at each drawing, so that the chart follows the colour scheme. */
const colour = (name) => () => getComputedStyle(host).getPropertyValue(`--${name}`);
const line = (name) => ({ stroke: colour(name), width: 2, points: { show: false } });
const axis = { stroke: colour('quiet'), font: '11px system-ui, sans-serif', ticks: { show: false } };

const plot = new uPlot(
  {
    width: 300,
    height: HEIGHT,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [-WINDOW_MILLIS / 1000, 0] },
      y: { range: (_, min, max) => [0, Math.max(10, 1.1 * max)] },
    },
    axes: [
      { ...axis, size: 24, space: 70, grid: { show: false }, values: (_, times) => times.map((s) => (s ? `${-s} s ago` : 'now')) },
      { ...axis, size: 44, grid: { stroke: colour('line'), width: 1 }, values: (_, rates) => rates.map(compact.format) },
    ],
    series: [{}, { ...line('reads'), fill: colour('reads-area') }, line('shed'), line('origin')],
  },
  [[], [], [], []],
  host,
);

new ResizeObserver(() => host.clientWidth && plot.setSize({ width: host.clientWidth, height: HEIGHT })).observe(host);

export function showChart(steps) {
  const rates = (name) => steps.map(({ counts }) => counts && counts[name] / counts.seconds);
  const unlessAllZero = (values) => (values.some(Boolean) ? values : values.map(() => null));
  plot.setData([steps.map(({ ago }) => -ago), rates('reads'), unlessAllZero(rates('shed')), rates('loads')]);
}
