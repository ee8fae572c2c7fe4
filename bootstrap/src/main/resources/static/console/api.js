// Calls to this node, with the admin token if the tab has one.

const TOKEN = 'cacheguard.admin-token';
const ENDPOINT = 'actuator/cacheguard';
const POLL_TIMEOUT = 5000;
const ACTION_TIMEOUT = 60_000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  forget: () => sessionStorage.removeItem(TOKEN),
};

export const overview = () => call('GET', ENDPOINT, { timeout: POLL_TIMEOUT });
export const entry = (cache, key) => call('GET', `${ENDPOINT}/entry?${new URLSearchParams({ cache, key })}`);
export const command = (name, body) => call('POST', `${ENDPOINT}/${name}`, { body });
export const drills = () => call('GET', 'drills');
export const runDrill = (name) => call('POST', `drills/${encodeURIComponent(name)}`);
export const readShops = (ids) => call('GET', `shops?ids=${ids}`, { timeout: POLL_TIMEOUT });

/** Fails with a message for the user, and with a `status` if the node answered. */
async function call(method, path, { body, timeout = ACTION_TIMEOUT } = {}) {
  const headers = { Accept: 'application/json', 'Content-Type': 'application/json' };
  if (token.get()) {
    headers.Authorization = `Bearer ${token.get()}`;
  }
  let response, text;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(timeout) });
    text = await response.text();
  } catch {
    throw new Error('This node does not answer');
  }
  const isJson = text && response.headers.get('Content-Type')?.includes('json');
  const reply = isJson ? JSON.parse(text) : null;
  if (!response.ok) {
    const { status } = response;
    throw Object.assign(new Error(reply?.detail ?? `This node answered with status ${status}`), { status });
  }
  return reply;
}
