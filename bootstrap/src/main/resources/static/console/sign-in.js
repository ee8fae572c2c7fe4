// Asks for the admin token.

import { token } from './api.js';
import { byId, show } from './dom.js';

const form = byId('sign-in');

byId('sign-out').addEventListener('click', () => {
  token.forget();
  location.reload();
});

/** Resolves once the user has given a token, which may be wrong too. */
export function askForToken() {
  show(byId('sign-in-outcome'), token.get() ? 'The admin token is wrong.' : '', 'bad');
  token.forget();
  byId('sign-out').hidden = true;
  form.hidden = false;
  form.reset();
  byId('token').focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      token.set(byId('token').value.trim());
      resolve();
    };
  });
}

export function showSignedIn() {
  form.hidden = true;
  form.reset();
  byId('sign-out').hidden = !token.get();
}
