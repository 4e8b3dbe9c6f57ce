import { oneLine, printable } from '../../core/text.js';
import type { Fault, FaultKind } from './diagnose.js';
import type { Endpoint } from './protocol.js';

const MAX_QUOTE_LENGTH = 300;
/** Servers show a key's first or last four characters. */
const KEY_PIECE_LENGTH = 4;

/** The faults whose cause only the server's own words can name. The others' words often describe the account. */
const QUOTED: ReadonlySet<FaultKind> = new Set(['rejected', 'server_error', 'error_in_reply']);

/** The words for people. They may be posted in public, so they hold no part of the key or of the base URL. */
export function explain(fault: Fault, endpoint: Endpoint): { message: string; remedy: string } {
  const [what, remedy] = wording(endpoint)[fault.kind];
  const status = fault.status ? ` (HTTP ${fault.status})` : '';
  const quote =
    QUOTED.has(fault.kind) && fault.serverMessage ? ` It said: ${censor(fault.serverMessage, endpoint)}` : '';
  const message = `The call to ${endpoint.provider}/${endpoint.model} failed: ${what}${status}.${quote}`;
  return { message, remedy };
}

function wording({ apiKey, keySetting }: Endpoint): Record<FaultKind, [what: string, remedy: string]> {
  const tryLater = 'Try again later, or choose another model with PATCHPILOT_MODEL.';
  return {
    wrong_key: [
      apiKey ? 'the provider rejected the API key' : 'the provider wants an API key, and none is set',
      `Set ${keySetting} to a valid key for this provider.`,
    ],
    forbidden: [
      'the provider denied access',
      `Check that the key in ${keySetting} may use the model in PATCHPILOT_MODEL, from this region.`,
    ],
    no_credit: ['the account has run out of credit', `Add credit, or put another account's key in ${keySetting}.`],
    unknown_model: ['the provider does not know this model', 'Set PATCHPILOT_MODEL to a model that this key can use.'],
    not_found: [
      'the server has no such model or endpoint',
      'Check PATCHPILOT_MODEL, and that PATCHPILOT_BASE_URL includes its /v1.',
    ],
    context_too_long: [
      "the conversation is too long for the model's context",
      'Set PATCHPILOT_MODEL to a model with a larger context.',
    ],
    rate_limit: [
      "the provider's rate limit was reached",
      `Try again later, or put a key with a higher limit in ${keySetting}.`,
    ],
    overloaded: ['the provider is overloaded', tryLater],
    server_error: ['the provider had a server error', tryLater],
    rejected: ['the provider refused the request', 'Check that PATCHPILOT_MODEL names a model that can call tools.'],
    error_in_reply: ['the provider began to answer, then reported an error', tryLater],
    unreachable: [
      'the server could not be reached, or the connection broke',
      'Check the network, and that the server in PATCHPILOT_BASE_URL, if you set one, is running.',
    ],
    timeout: ['the request timed out', 'Try again later, or choose a faster model with PATCHPILOT_MODEL.'],
    malformed: [
      "the reply was not in the form of this provider's API",
      'Check that PATCHPILOT_BASE_URL includes its /v1, and that the server speaks the API of PATCHPILOT_PROVIDER.',
    ],
  };
}

/** Drops every word that looks like an address or a masked key, or that shares a piece with our own. */
function censor(text: string, { apiKey = '', baseUrl }: Endpoint): string {
  const { hostname, pathname } = new URL(baseUrl);
  const keyPieces = Array.from({ length: Math.max(apiKey.length - KEY_PIECE_LENGTH + 1, 1) }, (_, start) =>
    apiKey.slice(start, start + KEY_PIECE_LENGTH),
  );
  const secrets = [hostname, pathname.replace(/(\/v1)?\/?$/, ''), ...keyPieces].filter(Boolean);
  const isSecret = (word: string) =>
    /:\/\/|\*\*|\w(\.{3}|…)\w/.test(word) || secrets.some((part) => word.includes(part));
  const censored = printable(text).replace(/\S+/g, (word) => (isSecret(word) ? '[hidden]' : word));
  return oneLine(censored, MAX_QUOTE_LENGTH);
}
