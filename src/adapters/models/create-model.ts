import type { Model } from '../../core/ports/model.js';
import { type Clock, callsOver } from './model.js';
import { guardContext } from './ollama.js';
import { listing, priceAt, type Rates } from './prices.js';
import type { Endpoint, Protocol } from './protocol.js';
import type { Provider } from './providers.js';

/** An SDK takes up to a second to load, so only the one in use is imported. */
const PROTOCOLS: Record<Provider['protocol'], () => Promise<Protocol>> = {
  responses: async () => (await import('./responses.js')).responses,
  chat: async () => (await import('./chat.js')).chatCompletions,
  anthropic: async () => (await import('./anthropic.js')).anthropicMessages,
};

/** What the operator says of a model, over what is known of it. */
interface Claims {
  takesImages?: boolean;
  lacksTools?: boolean;
  contextTokens?: number;
  rates?: Rates;
}

/** Sends nothing yet. */
export async function createModel(endpoint: Endpoint, claims: Claims, clock?: Clock): Promise<Model> {
  const { provider, model, baseUrl } = endpoint;
  const exchange = (await PROTOCOLS[provider.protocol]())(endpoint);
  // Another server may sell a model of the same name at any price.
  const listed =
    provider.listedAs && baseUrl === provider.defaultBaseUrl ? await listing(provider.listedAs, model) : null;
  const usualContext = listed?.contextTokens ?? (model === provider.defaultModel ? provider.contextTokens : undefined);
  return {
    name: `${provider.name}/${model}`,
    takesImages: claims.takesImages ?? provider.takesImages,
    price: claims.rates ? priceAt(claims.rates) : (listed?.price ?? null),
    contextTokens: claims.contextTokens ?? usualContext,
    lacksTools: claims.lacksTools,
    complete: callsOver(
      provider.dropsMessages ? guardContext(exchange, endpoint, claims.contextTokens) : exchange,
      endpoint,
      clock,
    ),
  };
}
