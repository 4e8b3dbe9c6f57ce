import type { Price } from '../../core/ports/model.js';

/** Dollars for a million tokens. Cached input that has no rate of its own costs what other input does. */
export interface Rates {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export function priceAt({ input, output, cacheRead = input, cacheWrite = input }: Rates): Price {
  return ({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }) => {
    const fresh = (inputTokens - cacheReadTokens - cacheWriteTokens) * input;
    return (fresh + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6;
  };
}

/** The provider's list price and the model's context, from the data that comes with the package. Nothing is fetched. */
export async function listing(
  providerId: string,
  model: string,
): Promise<{ price: Price; contextTokens?: number } | null> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  // The list also has entries that are paid by other units than tokens, and those must not pass for free.
  const sample = calcPrice({ input_tokens: 1, output_tokens: 1 }, model, { providerId });
  if (!sample?.input_price || !sample.output_price) return null;
  const price: Price = ({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }) => {
    const usage = {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      cache_read_tokens: cacheReadTokens,
      cache_write_tokens: cacheWriteTokens,
    };
    const calculation = calcPrice(usage, model, { providerId });
    if (!calculation) throw new Error(`The price of ${model} is no longer listed.`);
    return calculation.total_price;
  };
  return { price, contextTokens: sample.model.context_window };
}
