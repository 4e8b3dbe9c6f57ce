import { oneLine, printable } from '../../core/text.js';
import type { Fault, FaultKind } from './diagnose.js';
import type { Endpoint } from './protocol.js';
import { keySettingOf } from './providers.js';

const MAX_QUOTE_LENGTH = 300;
/** Servers show a key's first or last four characters. */
const KEY_PIECE_LENGTH = 4;

/** The faults whose cause only the server's own words can name. The others' words often describe the account. */
const QUOTED: ReadonlySet<FaultKind> = new Set(['rejected', 'server_error', 'error_in_reply']);

/** The words for people. They may be posted in public, so they hold no part of the key or of the base URL. */
export function explain(
  fault: Fault,
  endpoint: Endpoint,
  apiKey: string | undefined,
): { message: string; remedy: string } {
  const [what, remedy] = wording(endpoint, apiKey)[fault.kind];
  const status = fault.status ? ` (HTTP ${fault.status})` : '';
  const quote =
    QUOTED.has(fault.kind) && fault.serverMessage ? ` It said: ${censor(fault.serverMessage, endpoint)}` : '';
  const message = `The call to ${endpoint.provider.name}/${endpoint.model} failed: ${what}${status}.${quote}`;
  return { message, remedy };
}

function wording(
  { provider, apiKeys, silenceMs }: Endpoint,
  apiKey: string | undefined,
): Record<FaultKind, [what: string, remedy: string]> {
  const keySetting = keySettingOf(provider);
  const isOneOfSeveral = apiKey !== undefined && apiKeys.length > 1;
  const theKey = isOneOfSeveral ? `API key ${apiKeys.indexOf(apiKey) + 1} of ${apiKeys.length}` : 'the API key';
  const addressSetting = [provider.address?.variable ?? [], 'PATCHPILOT_BASE_URL'].flat().join(' or ');
  const tryLater = 'Try again later, or name a model to take over in PATCHPILOT_FALLBACK_MODEL.';
  return {
    wrong_key: [
      apiKey ? `the provider rejected ${theKey}` : 'the provider wants an API key, and none is set',
      `Set ${keySetting} to a valid key for this provider.`,
    ],
    forbidden: [
      `the provider denied access${isOneOfSeveral ? ` to ${theKey}` : ''}`,
      `Check that the key in ${keySetting} may use the model in PATCHPILOT_MODEL, from this region.`,
    ],
    no_credit: [
      `${isOneOfSeveral ? "every key's" : 'the'} account has run out of credit`,
      `Add credit, or put another account's key in ${keySetting}.`,
    ],
    unknown_model: ['the provider does not know this model', 'Set PATCHPILOT_MODEL to a model that this key can use.'],
    not_found: [
      'the server has no such model or endpoint',
      'Check PATCHPILOT_MODEL, and that PATCHPILOT_BASE_URL includes its /v1.',
    ],
    context_too_long: [
      "the conversation is too long for the model's context",
      'Set PATCHPILOT_MODEL to a model with a larger context.',
    ],
    context_too_small: [
      "the server's context is too small, so it drops part of the conversation without a word",
      'Restart Ollama with OLLAMA_CONTEXT_LENGTH=64000.',
    ],
    over_allowance: [
      'the request holds more tokens than the account may send in a minute',
      `Raise the account's limit, or put a key with a higher one in ${keySetting}.`,
    ],
    reply_limit: ['the model allows only very short replies', 'Set PATCHPILOT_MODEL to another model.'],
    no_tools: [
      'the server takes no tools for this model',
      'Set PATCHPILOT_MODEL to a model that can call tools, or set PATCHPILOT_MODEL_TOOLS=false.',
    ],
    rate_limit: [
      "the provider's rate limit was reached",
      `Try again later, or put more keys in ${keySetting}, with commas between them.`,
    ],
    overloaded: ['the provider is overloaded', tryLater],
    server_error: ['the provider had a server error', tryLater],
    rejected: ['the provider refused the request', 'Check that PATCHPILOT_MODEL names a model that can call tools.'],
    error_in_reply: ['the provider began to answer, then reported an error', tryLater],
    unreachable: [
      'the server could not be reached, or the connection broke',
      `Check the network, and that the server is running, at the address in ${addressSetting} if you set one.`,
    ],
    timeout: ['the request timed out', 'Try again later, or choose a faster model with PATCHPILOT_MODEL.'],
    stalled: [
      `the reply stalled, with nothing new for ${silenceMs / 1000} s`,
      'Try again later. If the server is only slow, give it more seconds in PATCHPILOT_MODEL_TIMEOUT.',
    ],
    malformed: [
      "the reply was not in the form of this provider's API",
      'Check that PATCHPILOT_BASE_URL includes its /v1, and that the server speaks the API of PATCHPILOT_PROVIDER.',
    ],
  };
}

/** Drops every word that looks like an address or a masked key, or that shares a piece with our own. */
function censor(text: string, { apiKeys, baseUrl }: Endpoint): string {
  const { hostname, pathname } = new URL(baseUrl);
  const keyPieces = apiKeys.flatMap((apiKey) =>
    Array.from({ length: Math.max(apiKey.length - KEY_PIECE_LENGTH + 1, 1) }, (_, start) =>
      apiKey.slice(start, start + KEY_PIECE_LENGTH),
    ),
  );
  const secrets = [hostname, pathname.replace(/(\/v1)?\/?$/, ''), ...keyPieces].filter(Boolean);
  const isSecret = (word: string) =>
    /:\/\/|\*\*|\w(\.{3}|…)\w/.test(word) || secrets.some((part) => word.includes(part));
  const censored = printable(text).replace(/\S+/g, (word) => (isSecret(word) ? '[hidden]' : word));
  return oneLine(censored, MAX_QUOTE_LENGTH);
}
