import type { z } from 'zod';
import { readableDiff } from '../../core/diff.js';
import type { EventOf, RunEvent, Step } from '../../core/events.js';
import { sourcesOf } from '../../core/research.js';
import { count, cutMiddle, listSome, oneLine, titleOf } from '../../core/text.js';
import { ACTIVITIES, describeBaseline, HEADLINES } from '../../report/progress.js';
import type { LogEntry, LogOutput, LogPage, logQuerySchema } from '../contract/runs.js';

const MAX_LINE_LENGTH = 240;
const MAX_OUTPUT_LENGTH = 200_000;

/** An entry for each event after that one. */
export function* logEntries(events: readonly RunEvent[], after: number): Generator<LogEntry> {
  let step: Step | null = null;
  for (const event of events) {
    if (event.type === 'step_started') step = event.step;
    if (event.seq > after) yield entryOf(event, step);
  }
}

export function logPage(events: readonly RunEvent[], { after, kind, limit }: z.output<typeof logQuerySchema>): LogPage {
  const entries: LogEntry[] = [];
  for (const entry of logEntries(events, after)) {
    if (kind && entry.kind !== kind) continue;
    if (entries.length === limit) return { entries, next: entries.at(-1)?.seq ?? null };
    entries.push(entry);
  }
  return { entries, next: null };
}

export function logOutput(event: RunEvent): LogOutput {
  const text = event.type === 'command_ran' ? event.command : entryOf(event, null).text;
  return {
    text: cutMiddle(text, MAX_OUTPUT_LENGTH),
    output: cutMiddle(lineOf(event).output?.() ?? '', MAX_OUTPUT_LENGTH),
  };
}

function entryOf(event: RunEvent, step: Step | null): LogEntry {
  const { kind = 'note', text, output } = lineOf(event);
  const command =
    event.type === 'command_ran'
      ? { purpose: event.purpose, exitCode: event.exitCode, durationMs: event.durationMs }
      : null;
  // Cut first: a message can be long, and only its start is shown.
  const line = oneLine(text.slice(0, 4 * MAX_LINE_LENGTH), MAX_LINE_LENGTH);
  return { seq: event.seq, at: event.at, step, kind, text: line, command, hasOutput: output !== undefined };
}

interface Line {
  kind?: LogEntry['kind'];
  text: string;
  output?: (() => string) | undefined;
}

const ifAny = (text: string | undefined) => (text ? () => text : undefined);

function lineOf(event: RunEvent): Line {
  switch (event.type) {
    case 'run_started':
      return { text: `Started on ${event.task.base.description}` };
    case 'step_started':
      return { kind: 'step', text: ACTIVITIES[event.step] };
    case 'command_ran':
      return { kind: 'command', text: titleOf(event.command, MAX_LINE_LENGTH), output: () => event.output };
    case 'message_added':
      return messageLine(event);
    case 'understood':
      return { text: `Found ${count(event.leads.length, 'diff')} to try first` };
    case 'prepared': {
      const { problem, baseline } = event;
      const suite = baseline ? `${baseline.command} ${describeBaseline(baseline.run)}` : 'There are no tests yet';
      return { text: problem?.message ?? suite, output: ifAny(problem?.output) };
    }
    case 'ranked':
      return { text: `The likeliest files: ${listSome(event.files.map(({ path }) => path)) || 'none'}` };
    case 'mapped':
      return { text: `Mapped the imports of ${count(event.neighbourhoods.length, 'file')}` };
    case 'explored':
      return { text: 'Described the repository', output: ifAny(event.overview) };
    case 'researched':
      return {
        text:
          'message' in event.research
            ? event.research.message
            : `Read ${count(sourcesOf(event.research).length, 'source')}`,
      };
    case 'reproduced':
      return { text: `Reproduced by ${listSome(event.failing)}`, output: ifAny(event.output) };
    case 'free_tests_sought':
      return { text: 'No failing test could be made without a model' };
    case 'searched':
      return { text: `Tried ${count(event.tried, 'small edit')}, and kept ${event.finds.length}` };
    case 'attempt_started':
      return { text: `Attempt ${event.attempt}` };
    case 'attempt_abandoned':
    case 'test_withdrawn':
      return { text: event.reason };
    case 'candidate_proposed': {
      const { summary, patch } = event.candidate;
      return { text: `Candidate ${event.number}: ${summary}`, output: () => readableDiff(patch) };
    }
    case 'candidate_judged':
      return {
        text: `Candidate ${event.number} is ${event.verdict.verdict}`,
        output: ifAny(event.verdict.outputAfter),
      };
    case 'published':
      return { text: 'url' in event.publication ? event.publication.url : 'The fix is ready' };
    case 'run_ended':
      return { text: `${HEADLINES[event.outcome]}. ${event.reason}`, output: ifAny(event.output) };
    default:
      // The names of the others say all that a line could.
      return { text: event.type.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase()) };
  }
}

function messageLine({ message, model }: EventOf<'message_added'>): Line {
  if (message.role === 'user')
    return { kind: 'model', text: `To ${model}: ${message.text}`, output: ifAny(message.text) };
  if (message.role === 'tool')
    return { kind: 'tool', text: message.text || '(no output)', output: ifAny(message.text) };
  const { text, calls } = message.reply;
  const whole = [text, ...calls.map((call) => `${call.name} ${call.arguments}`)].filter(Boolean).join('\n\n');
  return { kind: 'model', text: whole || '(an empty reply)', output: ifAny(whole) };
}
