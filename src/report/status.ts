import { BUG_CLASS_NAMES } from '../core/bug-class.js';
import { readableDiff } from '../core/diff.js';
import type { Ending } from '../core/events.js';
import { failedHypotheses, provedCandidate } from '../core/findings.js';
import type { Publication } from '../core/ports/publisher.js';
import type { RunState } from '../core/run-state.js';
import { blocks, bullets, code, codeList, fence, fitted, prose } from './markdown.js';
import { researchSteps } from './migration.js';
import { activityOf, describeBaseline, describeUsage, HEADLINES } from './progress.js';
import { describeReplay, describeVerdict, verdictHeadline } from './proof.js';
import { describeFruitlessSearch } from './search.js';
import { describeOfferedConfig, setupWarnings } from './setup.js';

const MAX_LISTED = 10;

export const HOW_TO_RETRY = 'A maintainer can comment `/patchpilot retry`, with a hint if there is one.';

export const HOW_TO_REPRODUCE_AGAIN = 'A maintainer can comment `/patchpilot reproduce`, with a hint if there is one.';

export const HOW_TO_MIGRATE_AGAIN = 'A maintainer can comment `/patchpilot migrate`, with the vendor and the version.';

export const HOW_TO_VERIFY_AGAIN = 'A maintainer can comment `/patchpilot verify` to try again.';

/** The run's one comment, at any point of its life. */
export function statusComment(state: RunState): string {
  const { ending } = state;
  if (!ending) return blocks('### PatchPilot is working on this', describeProgress(state));
  if (state.started.task.goal === 'verify') return verdictComment(state, ending);
  return fitted((room) =>
    blocks(
      `### PatchPilot: ${HEADLINES[ending.outcome].toLowerCase()}`,
      describeEnding(ending, state.publication, room),
      describeProgress(state),
      `<sub>${[whatNext(state, ending), prose(describeUsage(state))].filter(Boolean).join(' ')}</sub>`,
    ),
  );
}

function whatNext({ started }: RunState, { outcome, remedy }: Ending): string | false {
  if (outcome === 'reproduced')
    return 'For a fix that starts from this test, a maintainer can comment `/patchpilot retry`.';
  if (started.task.goal === 'reproduce') return HOW_TO_REPRODUCE_AGAIN;
  return (remedy !== undefined || !['verified', 'unverified'].includes(outcome)) && HOW_TO_RETRY;
}

function verdictComment(state: RunState, ending: Ending): string {
  const { issue, givenCommit } = state.started.task;
  const { verdict, confidence = null, bugClass } = state.candidates[0] ?? {};
  const headline = verdict ? verdictHeadline(verdict).toLowerCase() : 'no verdict';
  const hasRun = verdict && verdict.tests.length > 0;
  return fitted((room) =>
    blocks(
      `### PatchPilot: ${headline}`,
      `${prose(issue.title)}.`,
      verdict ? describeVerdict(state, { verdict, confidence }, room) : describeEnding(ending, null, room),
      bugClass && `**Bug class.** ${BUG_CLASS_NAMES[bugClass]}.`,
      givenCommit && (hasRun ? describeReplay(state, givenCommit) : `<sub>${HOW_TO_VERIFY_AGAIN}</sub>`),
    ),
  );
}

export function describeEnding(ending: Ending, publication: Publication | null, room = 1): string {
  const { outcome, reason, remedy, questions = [], output, patch } = ending;
  const diff = patch && fence(readableDiff(patch), 'diff', 40_000 * room);
  return blocks(
    `${describePublication(publication)}${prose(reason)}`,
    outcome === 'reproduced' && diff,
    output && fence(output, 'text', 3000 * room),
    outcome === 'unverified' && diff && blocks('**Nothing has tested this diff**, so it is not a pull request:', diff),
    questions.length > 0 && '**These answers would help:**',
    questions.map((question, index) => `${index + 1}. ${prose(question, 500)}`).join('\n'),
    remedy && `**What would help.** ${prose(remedy)}`,
  );
}

function describePublication(publication: Publication | null): string {
  switch (publication?.kind) {
    case 'pull_request':
      return `${publication.wasOpen ? 'Updated' : 'Opened'} #${publication.number}. `;
    case 'withheld':
      return `See #${publication.number}. `;
    case 'folder':
      return publication.isWritten ? 'Written to the folder. ' : 'Not written to the folder. ';
    case undefined:
      return '';
  }
}

export function describeProgress(state: RunState): string {
  const { prepared, reproduction, started } = state;
  const { base, earlierHypotheses } = started.task;
  const baseline = !prepared?.problem && prepared?.baseline;
  const rejected = failedHypotheses(state).map(
    ({ summary }, index) => `❌ Hypothesis ${earlierHypotheses.length + index + 1}: ${prose(summary, 200)}`,
  );
  const proved = provedCandidate(state);
  const search = describeFruitlessSearch(state);
  const steps = bullets(
    ...base.notes.slice(0, MAX_LISTED).map((note) => `⚠️ ${prose(note, 300)}`),
    ...setupWarnings(prepared).map((warning) => `⚠️ ${prose(warning, 700)}`),
    baseline && `✅ On ${prose(base.description, 300)}, ${code(baseline.command)} ${describeBaseline(baseline.run)}`,
    reproduction && `✅ Reproduced by ${codeList(reproduction.failing)}`,
    ...researchSteps(state),
    ...rejected.slice(-MAX_LISTED),
    search && `🔎 ${search}`,
    proved && `✅ Proved: ${prose(proved.change?.split('\n')[0] ?? proved.summary, 200)}`,
    !state.ending && `⏳ ${activityOf(state)}…`,
  );
  return blocks(steps, describeOfferedConfig(prepared));
}
