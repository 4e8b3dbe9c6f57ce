import { createModel, PROVIDERS, type Provider } from '../adapters/models/providers.js';
import { PatchPilotError } from '../core/errors.js';
import type { Model } from '../core/ports/model.js';
import type { Environment } from './environment.js';
import { choiceSetting } from './settings.js';

const NAMES = PROVIDERS.map(({ name }) => name);

const usualKey = (env: Environment, { keyVariable }: Provider) => (keyVariable ? env[keyVariable] : undefined);
const invalid = (message: string, remedy: string) => new PatchPilotError('config_invalid', message, remedy);

/** The provider that is named, or else the one whose usual key is set. With neither, there is no model. */
export async function chooseModel(env: Environment): Promise<Model | null> {
  const baseUrl = env.PATCHPILOT_BASE_URL;
  const name =
    choiceSetting(env, 'PATCHPILOT_PROVIDER', NAMES) ??
    PROVIDERS.find((row) => usualKey(env, row))?.name ??
    (baseUrl && 'compatible');
  const provider = PROVIDERS.find((row) => row.name === name);
  if (!provider) {
    if (env.PATCHPILOT_API_KEY === undefined) return null;
    throw invalid(
      'PATCHPILOT_API_KEY is set, but not whose key it is.',
      `Set PATCHPILOT_PROVIDER to one of: ${NAMES.join(', ')}.`,
    );
  }

  const apiKey = env.PATCHPILOT_API_KEY ?? usualKey(env, provider);
  if (!apiKey && provider.keyVariable && !baseUrl) {
    throw invalid(`The provider ${provider.name} needs a key.`, `Set ${provider.keyVariable}.`);
  }
  const model = env.PATCHPILOT_MODEL ?? provider.defaultModel;
  if (!model)
    throw invalid(`The provider ${provider.name} has no default model.`, 'Set PATCHPILOT_MODEL, or pass --model.');
  return createModel({ provider, model, apiKey, baseUrl });
}
