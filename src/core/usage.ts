import type { Usage } from './ports/model.js';
import type { RunState } from './run-state.js';

/** Code takes more tokens than prose, and too high an estimate is the safer mistake. */
const BYTES_PER_TOKEN = 3;
/** Providers scale an image down and count its area, so the size of its file says nothing. */
const TOKENS_PER_IMAGE = 5000;

export function estimateTokens(content: unknown, imageCount = 0): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_PER_TOKEN) + imageCount * TOKENS_PER_IMAGE;
}

function usagesOf({ messages }: RunState): Usage[] {
  return messages.flatMap(({ message }) => (message.role === 'assistant' ? message.reply.usage : []));
}

/** How many calls each model has answered, in the order in which they began. */
export function callsByModel({ messages }: RunState): Map<string, number> {
  const calls = new Map<string, number>();
  for (const { model, message } of messages) {
    if (message.role === 'assistant') calls.set(model, (calls.get(model) ?? 0) + 1);
  }
  return calls;
}

/** What the calls with a known price have cost. */
export function spentUsd(state: RunState): number {
  return usagesOf(state).reduce((sum, { usd = 0 }) => sum + usd, 0);
}

/** What the run has cost, to a millionth of a dollar; `null` if the price of any call is unknown. */
export function costUsd(state: RunState): number | null {
  return usagesOf(state).every(({ usd }) => usd !== undefined) ? Number(spentUsd(state).toFixed(6)) : null;
}

/** With cents, and with two digits that count where that is less than ten cents. */
export function dollars(usd: number): string {
  const maximumFractionDigits = usd > 0 ? Math.min(Math.max(1 - Math.floor(Math.log10(usd)), 2), 20) : 2;
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits });
}
