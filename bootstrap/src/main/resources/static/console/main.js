// Polls the node, and hands what it says to the parts of the page.

import * as api from './api.js';
import { showCluster } from './cluster.js';
import { showDetails } from './details.js';
import { byId, show } from './dom.js';
import { listDrills } from './drills.js';
import * as history from './history.js';
import { notify } from './notice.js';
import './sample.js';
import { choose, onSelection } from './selection.js';
import { askForToken, showSignedIn } from './sign-in.js';
import { showSwitches } from './switches.js';
import { showTraffic } from './traffic.js';
import { showUpkeep } from './upkeep.js';

const POLL_MILLIS = 1000;

let latest;
let latestAt;

onSelection(showCache);

for (;;) {
  try {
    const overview = await api.overview();
    await listDrills();
    showOverview(overview);
  } catch (failure) {
    if (failure.status === 401) {
      showConnection('Locked');
      byId('console').hidden = true;
      await askForToken();
      continue;
    }
    showFailure(failure);
  }
  await new Promise((resume) => setTimeout(resume, POLL_MILLIS));
}

function showOverview(overview) {
  latest = overview;
  latestAt = new Date().toLocaleTimeString();
  if (history.record(overview)) {
    notify(`The counters began anew at ${latestAt}: the node has restarted, or another one now answers.`);
  }
  showSignedIn();
  byId('console').hidden = false;
  showConnection(...(showCluster(overview) ? ['Live', 'good'] : ['Degraded', 'warn']));
  showCache();
}

function showCache() {
  const cache = choose(latest.caches);
  showTraffic(cache);
  showDetails(cache);
  showSwitches(cache.switches);
  showUpkeep(cache);
}

function showFailure({ status, message }) {
  const cause = status === 404 ? 'The console needs /actuator/cacheguard, exposed on this port' : message;
  const age = latest ? ` The figures are from ${latestAt}.` : '';
  showConnection(status ? 'Refused' : 'No answer', 'bad', `${cause}.${age} Trying again.`);
}

function showConnection(state, tone, trouble = '') {
  byId('loading').hidden = true;
  show(byId('connection'), state, tone);
  show(byId('trouble'), trouble, 'bad');
  document.body.classList.toggle('outdated', trouble !== '');
}
