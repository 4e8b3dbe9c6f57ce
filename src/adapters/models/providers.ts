import { PatchPilotError } from '../../core/errors.js';
import type { Model } from '../../core/ports/model.js';
import { modelOver } from './model.js';
import { listedPrice, priceAt, type Rates } from './prices.js';
import type { Protocol } from './protocol.js';

/** An SDK takes up to a second to load, so only the one in use is imported. */
const PROTOCOLS = {
  responses: async () => (await import('./responses.js')).responses,
  chat: async () => (await import('./chat.js')).chatCompletions,
  anthropic: async () => (await import('./anthropic.js')).anthropicMessages,
} satisfies Record<string, () => Promise<Protocol>>;

export interface Provider {
  readonly name: string;
  readonly protocol: keyof typeof PROTOCOLS;
  /** The environment variable in which this provider's key is usually kept. */
  readonly keyVariable?: string;
  readonly defaultBaseUrl?: string;
  readonly defaultModel?: string;
  readonly takesImages: boolean;
}

export const PROVIDERS: readonly Provider[] = [
  {
    name: 'openai',
    protocol: 'responses',
    keyVariable: 'OPENAI_API_KEY',
    defaultBaseUrl: 'https://api.openai.com/v1',
    defaultModel: 'gpt-6.2-sol',
    takesImages: true,
  },
  {
    name: 'anthropic',
    protocol: 'anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    defaultBaseUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-6',
    takesImages: true,
  },
  { name: 'compatible', protocol: 'chat', takesImages: false },
];

/** Sends nothing yet. Throws `config_invalid` for a base URL or key with which no request could be made. */
export async function createModel(settings: {
  provider: Provider;
  model: string;
  apiKey: string | undefined;
  baseUrl: string | undefined;
  takesImages?: boolean;
  rates?: Rates;
}): Promise<Model> {
  const { provider, model, rates, takesImages = provider.takesImages } = settings;
  const endpoint = {
    provider: provider.name,
    model,
    baseUrl: settings.baseUrl || provider.defaultBaseUrl || '',
    apiKey: settings.apiKey?.trim() || undefined,
    keySetting: provider.keyVariable ? `PATCHPILOT_API_KEY or ${provider.keyVariable}` : 'PATCHPILOT_API_KEY',
  };
  if (!isPlainHttpUrl(endpoint.baseUrl)) {
    throw new PatchPilotError(
      'config_invalid',
      `The provider ${provider.name} needs a base URL that starts with http:// or https:// and holds no user name or password.`,
      "Set PATCHPILOT_BASE_URL to the server's address, with its /v1.",
    );
  }
  if (/[^ -~]/.test(endpoint.apiKey ?? '')) {
    throw new PatchPilotError(
      'config_invalid',
      "The model's API key holds a line break or another character that no key has.",
      `Copy the key into ${endpoint.keySetting} again.`,
    );
  }
  const protocol = await PROTOCOLS[provider.protocol]();
  // Another server may sell a model of the same name at any price.
  const isListed = endpoint.baseUrl === provider.defaultBaseUrl;
  const price = rates ? priceAt(rates) : isListed ? await listedPrice(provider.name, model) : null;
  return modelOver(protocol(endpoint), endpoint, { takesImages, price });
}

function isPlainHttpUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}
