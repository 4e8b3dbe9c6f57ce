import type { Verdict, Warning } from '../core/verdict.js';
import type { Subject } from './before-and-after.js';
import { type Hunk, hunksOf, withoutHunks } from './inspect/hunks.js';
import type { Suite } from './suite.js';
import { withTrials } from './trials.js';

const BUDGET_MS = 120_000;

const DESCRIPTIONS: Record<Hunk['kind'], string> = {
  code: 'the change',
  prose: 'the text',
  debug: 'the debug output',
  format: 'the reformatting',
  scratch: 'the scratch file',
};

export const isStray = ({ kind }: Hunk) => kind === 'debug' || kind === 'format' || kind === 'scratch';
export const describeHunk = ({ kind, path, line }: Hunk) => `${DESCRIPTIONS[kind]} at \`${path}:${line}\``;

export interface Minimality {
  hunks: Hunk[];
  /** With any one of these reverted, every test still passes. */
  untested: Hunk[];
  warnings: Warning[];
}

/** Reverts each hunk of the source side in turn. Comments and documentation are not for tests to need. */
export async function findUntestedHunks(suite: Suite, subject: Subject, verdict: Verdict): Promise<Minimality> {
  const { source } = subject.sides;
  const hunks = await hunksOf(source);
  const doubtful = hunks.filter(({ kind }) => kind !== 'prose').sort((a, b) => Number(isStray(b)) - Number(isStray(a)));
  // Reverting the only one gives the tree that the tests have already failed on.
  if (doubtful.length < 2) return { hunks, untested: [], warnings: [] };

  const untested: Hunk[] = [];
  const deadline = Date.now() + BUDGET_MS;
  await withTrials(suite, subject, verdict, async (isNoticed) => {
    for (let hunk = doubtful.shift(); hunk; hunk = Date.now() < deadline ? doubtful.shift() : undefined) {
      if (!(await isNoticed(withoutHunks(source, [hunk]), 'hunk'))) untested.push(hunk);
    }
  });
  const messages = untested.map((hunk) => `No test needs ${describeHunk(hunk)}.`);
  if (doubtful.length > 0) messages.push(`Time ran out before ${doubtful.length} of ${hunks.length} hunks were tried.`);
  return { hunks, untested, warnings: messages.map((message) => ({ code: 'untested_hunk', message })) };
}
