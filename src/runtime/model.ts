import { createModel } from '../adapters/models/create-model.js';
import type { Rates } from '../adapters/models/prices.js';
import { PROVIDERS, type Provider } from '../adapters/models/providers.js';
import { hasCode } from '../core/errors.js';
import type { Model, Usage } from '../core/ports/model.js';
import type { Environment } from './settings/environment.js';
import { configuredProvider, FIRST_CHOICES, invalid, keysIn, readEndpoint } from './settings/model-endpoint.js';
import { choiceSetting, DECIMAL, numberSetting, type Settings } from './settings/settings.js';

export { configuredProvider, PROVIDERS, type Provider };

/** The remedy wherever a model is wanted and there is none. */
export const SET_A_KEY =
  "Set one provider's key, such as OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, or set PATCHPILOT_PROVIDER=ollama.";

/** What the operator says of the configured model, which is not true of another. */
const OF_ONE_MODEL = ['PATCHPILOT_MODEL_PRICE', 'PATCHPILOT_MODEL_CONTEXT', 'PATCHPILOT_MODEL_TOOLS'];
const OF_ONE_PROVIDER = ['PATCHPILOT_API_KEY', 'PATCHPILOT_BASE_URL'];

/** The model of the provider that is named, or else of the one whose usual key is set. With neither, there is none. */
export async function chooseModel(env: Environment): Promise<Model | null> {
  const model = await configuredModel(env);
  const name = env.PATCHPILOT_FALLBACK_MODEL;
  return model && name ? { ...model, fallback: await fallbackModel(env, name) } : model;
}

async function configuredModel(env: Environment): Promise<Model | null> {
  const endpoint = readEndpoint(env);
  if (!endpoint) return null;
  const images = choiceSetting(env, 'PATCHPILOT_MODEL_IMAGES', ['true', 'false']);
  return createModel(endpoint, {
    takesImages: images && images === 'true',
    lacksTools: choiceSetting(env, 'PATCHPILOT_MODEL_TOOLS', ['true', 'false']) === 'false',
    contextTokens: numberSetting(env, 'PATCHPILOT_MODEL_CONTEXT', 0, { least: 2048 }) || undefined,
    rates: readRates(env),
  });
}

async function fallbackModel(env: Environment, name: string): Promise<Model> {
  try {
    const { provider } = splitName(env, name);
    if (provider?.name === 'compatible' && provider !== configuredProvider(env)) {
      throw invalid("The provider compatible has no address but the first model's.", 'Name another provider.');
    }
    return await namedModel(without(env, OF_ONE_MODEL), name, true);
  } catch (error) {
    if (!hasCode(error, 'config_invalid')) throw error;
    throw invalid(`PATCHPILOT_FALLBACK_MODEL is "${name}". ${error.message}`, error.remedy);
  }
}

/**
 * `provider/model`, or a model of the configured provider; it has no fallback. The configured key and endpoint never
 * go to another provider, and what is said of the configured model is not taken to be true of each of several.
 */
export async function namedModel(env: Environment, name: string, isOneOfSeveral: boolean): Promise<Model> {
  const { provider, id } = splitName(env, name);
  // A provider with no address of its own can only mean the configured one.
  const isForeign = provider !== undefined && provider.name !== 'compatible' && provider !== configuredProvider(env);
  const isDescribed = !isForeign && (!isOneOfSeveral || id === env.PATCHPILOT_MODEL);
  const described = isDescribed ? env : without(env, OF_ONE_MODEL);
  const model = await configuredModel({
    ...(isForeign ? without(described, OF_ONE_PROVIDER) : described),
    ...(provider && { PATCHPILOT_PROVIDER: provider.name }),
    PATCHPILOT_MODEL: id || undefined,
  });
  if (model) return model;
  throw invalid(`No key is set for the model ${name}.`, `${SET_A_KEY} Or name \`none\`.`);
}

/** To Groq, `openai/gpt-oss-120b` is a model's id. It is read so unless OpenAI's key is set too. */
function splitName(env: Environment, name: string): { provider?: Provider; id: string } {
  const provider = PROVIDERS.find((row) => name.toLowerCase().startsWith(`${row.name}/`));
  if (!provider) return { id: name };
  const configured = configuredProvider(env);
  const lacksKey = provider.keyVariables.length > 0 && keysIn(env, provider.keyVariables).length === 0;
  // Beside a gateway these two names mean the providers themselves, and `compatible/openai/…` the gateway's model.
  const isBesideGateway = configured?.name === 'compatible' && FIRST_CHOICES.includes(provider.name);
  if (configured?.vendorInIds && provider !== configured && lacksKey && !isBesideGateway) return { id: name };
  const id = name.slice(provider.name.length + 1);
  return { provider, id: provider.vendorInIds === 'always' && id && !id.includes('/') ? name : id };
}

/** Numbered variables go with the one whose name they start with. */
function without(env: Environment, names: readonly string[]): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.some((start) => name.startsWith(start))));
}

/** Asks for one word, as a run would ask. Returns what that took, or throws what a run would meet. */
export async function probeModel(model: Model, signal: AbortSignal): Promise<Usage> {
  const parameters = { type: 'object', properties: { text: { type: 'string' } } };
  const tools = model.lacksTools ? [] : [{ name: 'note', description: 'Keeps a note.', parameters }];
  const messages = [{ role: 'user', text: 'Say OK.' }] as const;
  return (await model.complete({ system: 'Answer in one word.', messages, tools, maxOutputTokens: 64 }, signal)).usage;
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
  if (!model || inDollars.length === 0) return null;
  if (model.price) {
    if (!model.fallback || model.fallback.price) return null;
    return `The price of the fallback ${model.fallback.name} is unknown, so once it takes over, ${inDollars.join(' and ')} cannot hold, and only the limits in tokens apply.`;
  }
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
