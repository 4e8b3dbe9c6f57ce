import { readableDiff } from '../../core/diff.js';
import type { Issue } from '../../core/task.js';
import { cutMiddle, lastLines } from '../../core/text.js';
import type { Verdict } from '../../core/verdict.js';
import { failingTitlesIn } from '../../repair/failing-already.js';
import type { RepositorySettings } from '../../setup/settings.js';
import { findLintCommands, projectOf } from '../../toolchains/index.js';
import type { Baseline } from '../../verify/baseline.js';
import type { Review } from './pull-review.js';

const MAX_LOGS = 3;
const MAX_PART_LENGTH = 4000;
const BROKEN = ['regression', 'still_failing', 'tests_missing', 'lint_failed'];
const ABOUT_LINT = /lint|format|style|fmt/i;

/** What the pull request's own proof has shown. */
export interface Shown {
  verdict: Verdict;
  /** How its base is tested, and with what result; `null` if the proof did not get that far. */
  baseline: Baseline | null;
}

/** Whether GitHub or the proof has seen anything fail. */
export function needsMending({ failures }: Review, verdict: Verdict): boolean {
  return failures.length > 0 || verdict.reasons.some(({ code }) => BROKEN.includes(code));
}

/** Commands come from the base, never from the pull request. Without a check, the run goes by the tests that are named. */
export async function checkFor(
  { failures, configuration }: Review,
  { verdict, baseline }: Shown,
  settings: RepositorySettings,
) {
  const { command = settings.testCommand, run } = baseline ?? {};
  // A check must pass whole, and what fails on the base too is not this pull request's to mend.
  if (!command || (run?.tests && run.exitCode !== 0)) return null;
  const isLintFailing =
    failures.some(({ name }) => ABOUT_LINT.test(name)) || verdict.reasons.some(({ code }) => code === 'lint_failed');
  if (!isLintFailing) return command;
  const linters = settings.lintCommand ? [settings.lintCommand] : await findLintCommands(projectOf(configuration));
  return linters.length === 0 ? command : [command, ...linters].map(inSubshell).join(' && ');
}

/** A script may end in a comment, which would swallow the bracket. */
const inSubshell = (command: string) => (command.includes('#') ? `(${command}\n)` : `(${command})`);

export async function issueAbout(
  { pull, patch, failures }: Pick<Review, 'patch' | 'failures'> & { pull: { title: string; body: string } },
  shown: Shown,
): Promise<Issue> {
  const checks = await Promise.all(failures.slice(0, MAX_LOGS).map((failure) => failure.read()));
  const { reasons, outputAfter } = shown.verdict;
  // With a margin, the pull request's own diff is not taken for a fix that the issue quotes.
  const own = (text: string) => cutMiddle(text, MAX_PART_LENGTH).replace(/^/gm, '| ');
  const parts = [
    ...checks.map(({ name, log }) => `The check "${name}" fails:\n${lastLines(log, MAX_PART_LENGTH)}`),
    ...reasons.filter(({ code }) => BROKEN.includes(code)).map(({ message }) => message),
    lastLines(outputAfter, MAX_PART_LENGTH),
    `The pull request says:\n${own(`${pull.title}\n${pull.body}`)}`,
    `Its changes, which are applied already:\n${own(readableDiff(patch))}`,
  ];
  const body = withoutOldFailures(parts.filter(Boolean).join('\n\n'), shown);
  return { number: null, title: 'Fix the failing checks', body, comments: [] };
}

/** A fix must mend each failing test that its issue names. Beside new failures, the base's own are not asked for. */
function withoutOldFailures(text: string, { verdict, baseline }: Shown): string {
  const hasNew = verdict.tests.some((test) => test.baseline !== 'failed' && test.after === 'failed');
  const titles = baseline && hasNew ? failingTitlesIn(baseline.run) : [];
  return titles.reduce((rest, title) => rest.replaceAll(title, '(one that fails on the base too)'), text);
}
