import type { ToolCall } from '../core/ports/model.js';
import type { Turn } from './calls.js';

const keyOf = ({ name, arguments: json }: ToolCall) => `${name} ${json}`;

/**
 * How many of the last turns in a row have only repeated earlier calls. A change that is new makes every call worth
 * making again, so a test command that is run after each of many edits is no loop.
 */
export function staleTurns(turns: readonly Turn[], changesWorkspace: (call: ToolCall) => boolean): number {
  const everMade = new Set<string>();
  const madeSinceChange = new Set<string>();
  let stale = 0;
  for (const { reply, results } of turns.filter((turn) => turn.reply.calls.length > 0)) {
    stale = reply.calls.every((call) => madeSinceChange.has(keyOf(call))) ? stale + 1 : 0;
    for (const [index, call] of reply.calls.entries()) {
      if (changesWorkspace(call) && !results[index]?.isError && !everMade.has(keyOf(call))) madeSinceChange.clear();
      everMade.add(keyOf(call));
      madeSinceChange.add(keyOf(call));
    }
  }
  return stale;
}
