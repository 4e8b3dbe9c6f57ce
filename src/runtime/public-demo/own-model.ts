import { PatchPilotError } from '../../core/errors.js';
import type { Model } from '../../core/ports/model.js';
import { type Redact, redactSecrets } from '../../core/redact.js';
import { chooseModel, PROVIDERS } from '../model.js';
import type { Environment } from '../settings/environment.js';
import { entriesOf } from '../settings/network-settings.js';
import type { OwnModel } from '../workspace/runs.js';

const SETTING = 'PATCHPILOT_DEMO_BASE_URLS';

/** Those with one public address. Any other would let a visitor say where the server connects. */
const OFFERED = PROVIDERS.filter(({ defaultBaseUrl, address }) => defaultBaseUrl?.startsWith('https://') && !address);
const NAMES = OFFERED.map(({ name }) => name).join(', ');

export const describeProviders = () =>
  OFFERED.map(({ name, title, defaultModel }) => ({ id: name, title, defaultModel: defaultModel ?? null }));

/** Where the operator sends a provider's requests instead, as to a gateway. */
export function readBaseUrls(env: Environment): Map<string, string> {
  const pairs = (entriesOf(env[SETTING]) ?? []).map((entry, index) => {
    const [, name = '', url = ''] = /^([^=]+)=(https?:\/\/.+)$/.exec(entry) ?? [];
    const provider = OFFERED.find((row) => row.name === name.toLowerCase());
    if (provider && URL.canParse(url)) return [provider.name, url] as const;
    const remedy = `Write pairs such as openai=https://gateway.example.com/v1, for any of: ${NAMES}.`;
    throw new PatchPilotError(
      'config_invalid',
      `Entry ${index + 1} of ${SETTING} is not a provider and a URL.`,
      remedy,
    );
  });
  return new Map(pairs);
}

/** It is made from these values alone, so that none of the operator's keys or endpoints can come into it. */
export async function visitorModel(
  { provider, model, apiKey }: OwnModel,
  baseUrls: ReadonlyMap<string, string>,
): Promise<{ model: Model | null; hideKey: Redact }> {
  const name = OFFERED.find((row) => row.name === provider.toLowerCase())?.name;
  if (!name) throw new PatchPilotError('usage', 'That provider is not offered here.', `Choose one of: ${NAMES}.`);
  if (!/^[!-+\--~]{8,}$/.test(apiKey))
    throw new PatchPilotError('usage', 'That does not look like one key.', 'Copy it again, with nothing around it.');
  if (model !== undefined && (!/^[\w.:@/-]+$/.test(model) || model.includes(apiKey)))
    throw new PatchPilotError('usage', "That is no model's id.", 'Give one as the provider spells it, or none.');
  const env = {
    PATCHPILOT_PROVIDER: name,
    PATCHPILOT_MODEL: model,
    PATCHPILOT_API_KEY: apiKey,
    PATCHPILOT_BASE_URL: baseUrls.get(name),
  };
  const hideForms = redactSecrets([apiKey]);
  // That lets a short value pass for a placeholder.
  return { model: await chooseModel(env), hideKey: (text) => hideForms(text).replaceAll(apiKey, '[redacted]') };
}
