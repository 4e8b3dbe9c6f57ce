import type { Ending } from '../../core/events.js';
import { provedCandidate } from '../../core/findings.js';
import type { Patch } from '../../core/patch.js';
import { sourcesOf } from '../../core/research.js';
import type { RunState } from '../../core/run-state.js';
import { callsByModel } from '../../core/usage.js';
import { ACTIVITIES, activityOf, HEADLINES } from '../../report/progress.js';
import type { OpenRun } from '../../runtime/workspace/runs.js';
import type { RunView } from '../contract/run-view.js';
import { candidateView, changeOf } from './candidates.js';
import { mapAround } from './map.js';

/** What a run has to hand over: its proved fix, its failing test, or its unverified diff. */
export function patchOf({ state }: OpenRun): Patch | undefined {
  const patch = state?.ending && (state.ending.patch ?? provedCandidate(state)?.patch);
  return patch?.length ? patch : undefined;
}

export function runView(run: OpenRun): RunView {
  const { summary, events, state, stop, retry, resume } = run;
  const { task, model = null, sandbox = null } = state?.started ?? {};
  const ending = state?.ending ?? run.refusal;
  const possible = { stop, retry, resume, patch: patchOf(run), export: state?.ending };
  return {
    ...summary,
    headline: headlineOf(run),
    lastSeq: events.at(-1)?.seq ?? 0,
    commandCount: events.filter(({ type }) => type === 'command_ran').length,
    actions: (['stop', 'retry', 'resume', 'patch', 'export'] as const).filter((action) => possible[action]),
    issue: { body: task?.issue.body ?? '', url: run.issueUrl },
    hint: task?.hint ?? null,
    parentRun: task?.parentRun ?? null,
    base: task?.base.description ?? null,
    model: (state && [...callsByModel(state).keys()].join(', then ')) || model,
    sandbox,
    testCommand: state?.prepared?.baseline?.command ?? null,
    usage: state?.usage ?? { calls: 0, inputTokens: 0, outputTokens: 0 },
    steps: timelineOf(run),
    ending: ending ? endingView(ending) : null,
    earlierHypotheses: task?.earlierHypotheses ?? [],
    ...(state ? findingsOf(state) : NO_FINDINGS),
  };
}

type Findings = Pick<RunView, 'reproduction' | 'candidates' | 'migration' | 'map'>;

const NO_FINDINGS: Findings = { reproduction: null, candidates: [], migration: null, map: { files: [], edges: [] } };

function findingsOf(state: RunState): Findings {
  const { reproduction, candidates, subject, research, ending } = state;
  const proved = provedCandidate(state);
  const chosen = state.chosen ?? (ending?.outcome === 'verified' ? proved?.number : undefined);
  return {
    reproduction: reproduction && { ...reproduction, change: changeOf(reproduction.test) },
    candidates: candidates.map((candidate) => candidateView(candidate, candidate.number === chosen)),
    migration: subject && {
      vendor: subject.vendor,
      to: subject.version,
      sources: sourcesOf(research).map(({ address, title, origin }) => ({
        url: address,
        title,
        isBundled: origin === 'bundled',
      })),
    },
    map: mapAround(state, proved?.patch ?? candidates.at(-1)?.patch ?? ending?.patch ?? []),
  };
}

function headlineOf({ summary: { status }, state }: OpenRun): string {
  if (status === 'queued') return 'Waiting for a worker';
  if (status === 'interrupted') return 'Interrupted';
  if (status !== 'running') return HEADLINES[status];
  return state ? activityOf(state) : 'Starting';
}

function endingView({ reason, remedy, questions = [], output, patch }: Ending): RunView['ending'] {
  return { reason, remedy: remedy ?? null, questions, output: output ?? null, change: patch ? changeOf(patch) : null };
}

/** A step lasts until the next, or until the last event before the run stood still. */
function timelineOf({ events, summary }: OpenRun): RunView['steps'] {
  const steps: RunView['steps'] = [];
  const endStep = (at: string | undefined) => {
    const last = steps.at(-1);
    if (last) last.durationMs ??= Math.max(0, Date.parse(at ?? '') - Date.parse(last.startedAt)) || 0;
  };
  for (const [index, event] of events.entries()) {
    if (event.type === 'run_resumed') endStep(events[index - 1]?.at);
    if (event.type !== 'step_started') continue;
    endStep(event.at);
    steps.push({ step: event.step, label: ACTIVITIES[event.step], startedAt: event.at, durationMs: null });
  }
  if (summary.status !== 'running') endStep(events.at(-1)?.at);
  return steps;
}
