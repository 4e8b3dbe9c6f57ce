import type { ToolCall } from '../core/ports/model.js';
import { cutMiddle, oneLine } from '../core/text.js';
import { orRefusal, type Result, resolve, type Toolbox, type Turn } from './calls.js';
import { Refusal } from './tools/tool.js';

const MAX_ARGUMENTS_LENGTH = 200;
const MAX_DIFFERENCES_LENGTH = 4000;

/**
 * Brings a fresh context to where these turns left theirs. Only the last turn can have concluded, and the log does not
 * say by which call, so all of its calls that went well are made again; of the others, only those with a lasting effect.
 * @returns also a notice of the calls that did not end as they had before
 */
export async function redoCalls<Context, Conclusion>(
  turns: readonly Turn[],
  toolbox: Toolbox<Context, Conclusion>,
): Promise<{ conclusion?: Conclusion; notice: string | null }> {
  const differences: string[] = [];
  for (const turn of turns.filter(({ reply }) => reply.ending === 'complete')) {
    for (const [index, call] of turn.reply.calls.entries()) {
      const earlier = turn.results[index];
      if (!earlier) break;
      const { conclusion, difference } = await redoCall(call, earlier, toolbox, turn === turns.at(-1));
      if (conclusion) return { conclusion, notice: null };
      if (difference) differences.push(`${call.name} ${oneLine(call.arguments, MAX_ARGUMENTS_LENGTH)}: ${difference}`);
    }
  }
  return { notice: noticeOf(differences) };
}

async function redoCall<Context, Conclusion>(
  call: ToolCall,
  earlier: Result,
  toolbox: Toolbox<Context, Conclusion>,
  mayConclude: boolean,
): Promise<{ conclusion?: Conclusion; difference?: string }> {
  const outcome = await orRefusal(async () => {
    const { tool, input } = resolve(call, toolbox);
    if (earlier.isError) tool.afterRefusal?.(toolbox.context);
    if (earlier.isError || !(tool.effect === 'changes' || mayConclude)) return {};
    const { text, conclusion } = await tool.run(input, toolbox.context);
    // What a command prints varies from one time to the next, but its status stands last.
    const isDifferent = tool.effect === 'changes' && lastLineOf(text) !== lastLineOf(earlier.text);
    return { conclusion, difference: isDifferent ? lastLineOf(text) : undefined };
  });
  if (!(outcome instanceof Refusal)) return outcome;
  return earlier.isError ? {} : { difference: outcome.message };
}

const lastLineOf = (text: string) => text.slice(text.lastIndexOf('\n') + 1);

/** A command need not do the same twice, and the model must not build on changes that are not there. */
function noticeOf(differences: readonly string[]): string | null {
  if (differences.length === 0) return null;
  const list = cutMiddle(differences.join('\n'), MAX_DIFFERENCES_LENGTH);
  return `The run was interrupted, and your calls were made again in a new workspace. These ended differently this time, so check your changes:\n${list}`;
}
