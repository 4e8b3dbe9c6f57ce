import type { EventOf, RunEvent } from '../core/events.js';
import type { ToolCall } from '../core/ports/model.js';
import type { RunState } from '../core/run-state.js';
import { count, listSome, oneLine, titleOf } from '../core/text.js';
import { BUNDLED_NOTICE } from '../report/migration.js';
import { describeBaseline } from '../report/progress.js';
import { describeFruitlessSearch } from '../report/search.js';
import { CONFIG_OFFER, offeredConfig, setupWarnings } from '../report/setup.js';
import { migrationLines } from './migration-progress.js';
import { describeVerdict, indent, lines } from './plain.js';

const TELLING_ARGUMENTS = ['command', 'pattern', 'glob', 'path'];

/** What the run is about. */
export function openingLines({ started: { task, model } }: RunState): string {
  const { issue, base } = task;
  return lines(
    issue.number !== null && `Issue #${issue.number}: ${oneLine(issue.title, 200)}`,
    `Base: ${base.description}`,
    ...base.notes.map(indent),
    task.migration?.example
      ? BUNDLED_NOTICE
      : `Model: ${model ?? (task.migration ? 'none' : 'none, so only quoted diffs and small edits are tried')}`,
  );
}

/** What the terminal says about an event within a step; often nothing. */
export function progressLines(event: RunEvent, state: RunState): string {
  return usualLines(event, state) + migrationLines(event, state);
}

function usualLines(event: RunEvent, state: RunState): string {
  switch (event.type) {
    case 'command_ran':
      return lines(
        event.purpose === 'install' && `  ${titleOf(event.command, 100)} (${Math.ceil(event.durationMs / 1000)} s)`,
      );
    case 'prepared':
      return lines(
        event.baseline && !event.problem && `  ${event.baseline.command} ${describeBaseline(event.baseline.run)}`,
        setupLines(event),
      );
    case 'message_added':
      return messageLines(event);
    case 'reproduced':
      return lines(`  reproduced by ${listSome(event.failing)}`);
    case 'searched':
    case 'edit_chosen': {
      const found = event.type === 'searched' && describeFinds(event);
      const line = describeFruitlessSearch(state) ?? (event.type === 'edit_chosen' ? event.reason : found);
      return lines(line && indent(oneLine(line, 300)));
    }
    case 'candidate_proposed':
      return lines(`  Candidate ${event.number}: ${oneLine(event.candidate.summary, 300)}`);
    case 'candidate_trimmed':
      return lines(`  left out, since no test needs it: ${listSome(event.dropped)}`);
    case 'candidate_judged':
      return lines(`  ${event.verdict.verdict}`, indent(describeVerdict(event.verdict, null)));
    case 'attempt_abandoned':
    case 'test_withdrawn':
      return lines(indent(event.reason));
    default:
      return '';
  }
}

function messageLines({ message, model }: EventOf<'message_added'>): string {
  if (message.role === 'assistant') return lines(...message.reply.calls.map((call) => `  ${describeCall(call)}`));
  const restarts = {
    unavailable: `${model} takes over`,
    context: 'starting anew from a summary, since the conversation has grown too long',
    resumed: `going on with ${model}, from a summary`,
    tools: 'asking for one diff, since the model cannot call tools',
  };
  return lines(message.role === 'user' && message.restart && `  ${restarts[message.restart.cause]}`);
}

/** The tool, and what it is used on. */
function describeCall({ name, arguments: json }: ToolCall): string {
  try {
    const given = JSON.parse(json);
    const subjects = TELLING_ARGUMENTS.map((key) => given[key]).filter((value) => typeof value === 'string');
    return oneLine([name, ...subjects].join(' '), 110);
  } catch {
    return oneLine(name, 110);
  }
}

/** More edits may pass than are kept as finds. */
function describeFinds({ tried, finds: [first] }: EventOf<'searched'>): string {
  return `Tried ${count(tried, 'small edit')}; ${first?.search ? first.search.rivals.length + 1 : 0} passed`;
}

export function setupLines(prepared: EventOf<'prepared'>): string {
  const config = offeredConfig(prepared);
  const notes = [...setupWarnings(prepared), ...(config ? [CONFIG_OFFER, indent(config)] : [])];
  return notes.map(indent).join('\n');
}
