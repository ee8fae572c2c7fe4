// The backends and the nodes. A node that has left the roster stays in view for a while.

import { byId, show, showRows } from './dom.js';
import { count, duration } from './format.js';

const GONE_MILLIS = 60_000;

/** The node counts no further. */
const MAX_BACKLOG = 1000;

const lastSeen = new Map();

/** Returns whether every backend is within reach. */
export function showCluster({ store, lock, outbox, nodes }) {
  showBackend('store', store.name, store.up);
  if (store.up) {
    showBackend('lock', lock.name, lock.up);
  } else {
    // Locks belong to the store's tickets, so nothing tries them now.
    show(byId('lock'), `${lock.name}, idle without the store`);
  }
  if (outbox) {
    const more = outbox.backlog < MAX_BACKLOG ? '' : ' or more';
    showBackend('outbox', `${count(outbox.backlog, 'row')}${more} waiting`, outbox.up);
  } else {
    show(byId('outbox'), 'not used');
  }
  byId('no-nodes').hidden = nodes.length > 0;
  showRows(byId('nodes'), 'node', nodes.length ? withThoseGone(nodes) : [], (row, { node, lease, tone }) => {
    show(row.name, node);
    show(row.lease, lease, tone);
    row.name.title = node;
  });
  return store.up && lock.up && (!outbox || outbox.up);
}

function showBackend(id, text, up) {
  show(byId(id), up ? text : `${text}, out of reach`, up ? 'good' : 'bad');
}

function withThoseGone(nodes) {
  const now = performance.now();
  nodes.forEach(({ node }) => lastSeen.set(node, now));
  lastSeen.forEach((time, node) => now - time > GONE_MILLIS && lastSeen.delete(node));
  return [...lastSeen].map(([node, time]) => {
    const member = nodes.find((present) => present.node === node);
    return member
      ? { node, lease: `${member.self ? 'this node, ' : ''}lease ${duration(member.leaseMillis)}`, tone: 'good' }
      : { node, lease: `gone, seen ${duration(now - time)} ago`, tone: 'warn' };
  });
}
