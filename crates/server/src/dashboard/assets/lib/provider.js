// Signing in at the school's provider, by the code flow with PKCE.
import { ApiError } from './api.js';
import { randomToken } from './dom.js';
import { signIn } from './session.js';
import { preferences, tabStorage } from './storage.js';

/** @typedef {{authorization_endpoint: string, client_id: string, scope: string}} Provider */

const home = () => `${location.origin}/`;

/** @param {RequestInit} [options] */
async function ask(options) {
  const response = await fetch('/sign-in', options);
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, { detail: answer.detail });
  return answer;
}

/** Null where there are only keys. @returns {Promise<Provider | null>} */
export const findProvider = () => ask();

/** @param {Provider} provider */
export async function leaveForProvider({ authorization_endpoint: endpoint, client_id: client, scope }) {
  if (!crypto.subtle) throw new Error('Signing in needs a secure address, one that starts with https.');
  const [verifier, state] = [randomToken(32), randomToken(16)];
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier)));
  const challenge = btoa(String.fromCharCode(...digest)).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  const target = new URL(endpoint);
  const query = { response_type: 'code', client_id: client, redirect_uri: home(), scope, state, code_challenge: challenge, code_challenge_method: 'S256' };
  for (const [name, value] of Object.entries(query)) target.searchParams.set(name, value);
  // The provider still knows the last person at this computer.
  if (preferences.read('signed-out')) target.searchParams.set('prompt', 'login');
  tabStorage.write('signing-in', { verifier, state, page: location.hash });
  location.assign(target);
}

/** Does nothing unless the provider has just sent the browser back. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return;
  const begun = tabStorage.read('signing-in');
  tabStorage.write('signing-in', null);
  history.replaceState(null, '', home() + (begun?.page ?? ''));
  if (begun?.state !== answer.get('state')) throw new Error('That sign-in was not begun in this tab. Try again.');
  if (!answer.has('code')) throw new Error('The provider did not sign you in. Try again, or ask your administrator.');
  const body = JSON.stringify({ code: answer.get('code'), code_verifier: begun.verifier, redirect_uri: home() });
  const { token } = await ask({ method: 'POST', headers: { 'Content-Type': 'application/json' }, body });
  await signIn(token);
  preferences.write('signed-out', null);
}
