import type { Rates } from '../adapters/models/prices.js';
import { createModel, PROVIDERS, type Provider } from '../adapters/models/providers.js';
import { PatchPilotError } from '../core/errors.js';
import type { Model } from '../core/ports/model.js';
import type { Environment } from './environment.js';
import { choiceSetting, DECIMAL, type Settings } from './settings.js';

const NAMES = PROVIDERS.map(({ name }) => name);

const usualKey = (env: Environment, { keyVariable }: Provider) => (keyVariable ? env[keyVariable] : undefined);
const invalid = (message: string, remedy: string) => new PatchPilotError('config_invalid', message, remedy);

/** The provider that is named, or else the one whose usual key is set. With neither, there is no model. */
export async function chooseModel(env: Environment): Promise<Model | null> {
  const baseUrl = env.PATCHPILOT_BASE_URL;
  const provider = configuredProvider(env);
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
  const images = choiceSetting(env, 'PATCHPILOT_MODEL_IMAGES', ['true', 'false']);
  const takesImages = images && images === 'true';
  return createModel({ provider, model, apiKey, baseUrl, takesImages, rates: readRates(env) });
}

function configuredProvider(env: Environment): Provider | undefined {
  const name =
    choiceSetting(env, 'PATCHPILOT_PROVIDER', NAMES) ??
    PROVIDERS.find((row) => usualKey(env, row))?.name ??
    (env.PATCHPILOT_BASE_URL && 'compatible');
  return PROVIDERS.find((row) => row.name === name);
}

/**
 * `provider/model`, or a model of the configured provider. The configured key and endpoint never go to another
 * provider, and the configured price is not taken for that of each of several models.
 */
export async function namedModel(env: Environment, name: string, isOneOfSeveral: boolean): Promise<Model> {
  const configured = configuredProvider(env);
  const named = PROVIDERS.find((row) => name.toLowerCase().startsWith(`${row.name}/`));
  const id = name.slice(named ? named.name.length + 1 : 0);
  // A provider with no address of its own can only mean the configured one.
  const isForeign = named?.defaultBaseUrl !== undefined && named !== configured;
  const isPriced = !isForeign && (!isOneOfSeveral || id === env.PATCHPILOT_MODEL);
  const model = await chooseModel({
    ...env,
    ...(named && { PATCHPILOT_PROVIDER: named.name }),
    ...(isForeign && { PATCHPILOT_API_KEY: undefined, PATCHPILOT_BASE_URL: undefined }),
    ...(!isPriced && { PATCHPILOT_MODEL_PRICE: undefined }),
    PATCHPILOT_MODEL: id || undefined,
  });
  if (model) return model;
  throw invalid(`No key is set for the model ${name}.`, 'Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or name `none`.');
}

/** To be said at start, if a limit in dollars is set that cannot hold. */
export function warningOnPrice(
  model: Model | null,
  { limits, budgets }: Pick<Settings, 'limits' | 'budgets'>,
): string | null {
  const inDollars = [
    ...(limits.usd === undefined ? [] : ['PATCHPILOT_MAX_USD']),
    ...budgets.flatMap(({ unit, setting }) => (unit === 'usd' ? setting : [])),
  ];
  if (!model || model.price || inDollars.length === 0) return null;
  return `The price of ${model.name} is unknown, so ${inDollars.join(' and ')} cannot hold, and only the limits in tokens apply. Set PATCHPILOT_MODEL_PRICE.`;
}

function readRates(env: Environment): Rates | undefined {
  const text = env.PATCHPILOT_MODEL_PRICE;
  if (text === undefined) return undefined;
  const rates = text.split(',').map((part) => part.trim().replace(/^\$/, ''));
  const [input, output, cacheRead, cacheWrite, ...more] = rates.map(Number);
  if (input === undefined || output === undefined || more.length > 0 || !rates.every((rate) => DECIMAL.test(rate))) {
    throw invalid(
      `PATCHPILOT_MODEL_PRICE is "${text}".`,
      'Set it to the dollars for a million input and output tokens, as in 2.50,10. A third number is for input that is read from the cache, and a fourth for input that is written to it.',
    );
  }
  return { input, output, cacheRead, cacheWrite };
}
