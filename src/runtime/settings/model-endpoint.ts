import type { Endpoint } from '../../adapters/models/protocol.js';
import { keySettingOf, PROVIDERS, type Provider } from '../../adapters/models/providers.js';
import { PatchPilotError } from '../../core/errors.js';
import type { Environment } from './environment.js';
import { choiceSetting, numberSetting } from './settings.js';

const NAMES = PROVIDERS.map(({ name }) => name);
/** PATCHPILOT_API_KEY and PATCHPILOT_BASE_URL are taken for theirs if their usual key is set. Any other must be named. */
export const FIRST_CHOICES = ['openai', 'anthropic'];
/** A model that reasons may do so for minutes before its first word. */
const SILENCE_SECONDS = { usual: 300, slow: 600, most: 86_400 };

export const invalid = (message: string, remedy: string) => new PatchPilotError('config_invalid', message, remedy);

/** Those in `NAME`, `NAMES`, `NAME_1`, `NAME_2` and so on, each of which may hold several with commas between them. */
export function keysIn(env: Environment, variables: readonly string[]): string[] {
  const names = Object.keys(env).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const keys = variables
    .flatMap((variable) => names.filter((name) => name.replace(/(S|_\d+)$/, '') === variable))
    .flatMap((name) => env[name]?.split(',') ?? []);
  return [...new Set(keys.map((key) => key.trim()).filter(Boolean))];
}

const ownKeys = (env: Environment) => keysIn(env, ['PATCHPILOT_API_KEY']);

/** The provider that is named, or else the first whose usual key is set. */
export function configuredProvider(env: Environment): Provider | undefined {
  const hasOwnSettings = ownKeys(env).length > 0 || Boolean(env.PATCHPILOT_BASE_URL);
  const candidates = PROVIDERS.filter(({ name }) => !hasOwnSettings || FIRST_CHOICES.includes(name));
  const name =
    choiceSetting(env, 'PATCHPILOT_PROVIDER', NAMES) ??
    candidates.find((row) => keysIn(env, row.keyVariables).length > 0)?.name ??
    (env.PATCHPILOT_BASE_URL && 'compatible');
  return PROVIDERS.find((row) => row.name === name);
}

/** `null` if no provider is configured. Throws `config_invalid` for settings with which no request could be made. */
export function readEndpoint(env: Environment): Endpoint | null {
  const provider = configuredProvider(env);
  if (!provider) {
    if (ownKeys(env).length === 0) return null;
    throw invalid(
      'PATCHPILOT_API_KEY is set, but not whose key it is.',
      `Set PATCHPILOT_PROVIDER to one of: ${NAMES.join(', ')}.`,
    );
  }
  const apiKeys = readKeys(env, provider);
  const model =
    env.PATCHPILOT_MODEL ?? provider.modelVariables?.map((name) => env[name]).find(Boolean) ?? provider.defaultModel;
  if (!model) {
    throw invalid(`The provider ${provider.name} has no default model.`, 'Set PATCHPILOT_MODEL, or pass --model.');
  }
  const { usual, slow, most } = SILENCE_SECONDS;
  const seconds = numberSetting(env, 'PATCHPILOT_MODEL_TIMEOUT', provider.mayBeSlow ? slow : usual, { least: 1, most });
  return { provider, model, apiKeys, baseUrl: readBaseUrl(env, provider), silenceMs: 1000 * seconds };
}

function readKeys(env: Environment, provider: Provider): string[] {
  const keys = ownKeys(env).length > 0 ? ownKeys(env) : keysIn(env, provider.keyVariables);
  const [variable] = provider.keyVariables;
  if (keys.length === 0 && variable && !env.PATCHPILOT_BASE_URL) {
    throw invalid(`The provider ${provider.name} needs a key.`, `Set ${variable}.`);
  }
  if (keys.some((key) => /[^ -~]/.test(key))) {
    throw invalid(
      "The model's API key holds a line break or another character that no key has.",
      `Copy the key into ${keySettingOf(provider)} again. Several keys take commas between them.`,
    );
  }
  return keys;
}

function readBaseUrl(env: Environment, { name, address, defaultBaseUrl = '' }: Provider): string {
  const own = address && env[address.variable];
  const baseUrl = env.PATCHPILOT_BASE_URL ?? (own ? address.toBaseUrl(own) : defaultBaseUrl);
  if (isPlainHttpUrl(baseUrl)) return baseUrl;
  throw invalid(
    `The provider ${name} needs a base URL that starts with http:// or https:// and holds no user name or password.`,
    address && !env.PATCHPILOT_BASE_URL
      ? `Set ${address.variable} to the server's address.`
      : "Set PATCHPILOT_BASE_URL to the server's address, with its /v1.",
  );
}

export function isPlainHttpUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}
