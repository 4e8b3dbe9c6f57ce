import { posix } from 'node:path';
import type { Case } from '../core/cases.js';
import { type Patch, pathsOf, toPatch } from '../core/patch.js';
import type { TestResult, TestRun } from '../core/test-run.js';
import { cutMiddle, listSome } from '../core/text.js';
import { commandForFiles, holdsTests, showsMistakeIn } from '../toolchains/index.js';
import { runAuditCases } from './audit-cases.js';
import type { Subject } from './before-and-after.js';
import { findingAbout, gistOf } from './phase.js';
import type { Suite } from './suite.js';
import type { Addition } from './verdicts.js';

const MAX_FAILURES_SHOWN = 5;

/** The user's hidden tests, or hidden cases for a migration's adapter. */
export type Audit = AuditFiles | { cases: Case[] };

interface AuditFiles {
  files: Patch;
  /** Where they are kept, if that is inside the repository. */
  folder: string | null;
}

const isFailure = ({ status }: TestResult) => status === 'failed';
const tally = (results: readonly TestResult[]) => ({
  passed: results.filter((r) => !isFailure(r)).length,
  of: results.length,
});

/** The user's hidden tests must run, and pass. Whoever wrote the patch learns which failed and how, but no code. */
export async function runAudit(suite: Suite, subject: Subject, audit: Audit): Promise<Addition> {
  if ('cases' in audit) return runAuditCases(suite, subject.patch, audit.cases);
  const results = await resultsOf(suite, subject, placements(suite, audit), 'audit');
  if (results.length === 0) {
    const message =
      'No test of the audit ran. Its files are laid over the repository: name and place them as its own tests are.';
    return { reasons: [{ code: 'audit_failed', message }] };
  }
  const failed = results.filter(isFailure);
  return {
    audit: tally(results),
    reasons: findingAbout(failed, 'audit_failed', 'Fails in the audit'),
    outputAfter: describe(failed, withoutCode),
  };
}

/** Tests by a model that never saw the fix. They can be wrong, and one that cannot even run says nothing. */
export async function runSecondOpinion(suite: Suite, subject: Subject, files: Patch): Promise<Addition> {
  const all = files.length > 0 ? await resultsOf(suite, subject, [files], 'second opinion') : [];
  const results = all.filter((result) => !result.failure?.isOwnMistake && !(result.name === '' && isFailure(result)));
  if (results.length === 0) return {};
  const failed = results.filter(isFailure);
  return {
    secondOpinion: tally(results),
    warnings: findingAbout(
      failed,
      'audit_disagrees',
      'Fails with the patch, among tests written from the issue alone (they can be wrong)',
    ),
    outputAfter: describe(failed, (message) => message),
  };
}

/** Where the files may be meant to stand: where they are, over the root, or beside the existing tests. */
function placements({ bench }: Suite, { files, folder }: AuditFiles): Patch[] {
  const placed = (place: (path: string) => string) => files.map((file) => ({ ...file, path: place(file.path) }));
  const folders = [...bench.tree.entries.keys()].filter(holdsTests).map((path) => posix.dirname(path));
  const [main = '.'] = folders.sort((a, b) => a.length - b.length);
  const isPlaced = main === '.' || files.some(({ path }) => path.startsWith(`${main}/`));
  return [
    ...(folder ? [placed((path) => `${folder}/${path}`)] : []),
    files,
    ...(isPlaced ? [] : [placed((path) => `${main}/${path}`)]),
  ];
}

/** From the first placement, and command, with which the tests load. */
async function resultsOf(
  suite: Suite,
  subject: Subject,
  choices: readonly Patch[],
  purpose: string,
): Promise<TestResult[]> {
  let unloaded: TestResult[] = [];
  for (const isOwnCommand of [true, false]) {
    for (const files of choices) {
      const command = isOwnCommand ? suite.baseline.command : commandForFiles(testFilesOf(files));
      const results = command ? await tryOnce(suite, subject, files, command, purpose) : [];
      if (results.some((result) => result.name !== '' || !isFailure(result))) {
        const rest = commandForFiles(passedOver(files, results));
        return rest ? [...results, ...(await tryOnce(suite, subject, files, rest, purpose))] : results;
      }
      if (unloaded.length === 0) unloaded = results;
    }
    if (unloaded.length > 0) break;
  }
  return unloaded;
}

/** Files with assertions that the runner did not pick up, and that are no other file's helper. */
function passedOver(files: Patch, results: readonly TestResult[]): string[] {
  if (results.some(({ file }) => file === '')) return [];
  const isHelper = (path: string) =>
    /conftest/.test(path) ||
    files.some((other) => other.path !== path && other.after?.bytes.includes(posix.parse(path).name));
  const unseen = files.filter(
    ({ path, after }) => !results.some(({ file }) => file === path) && after?.bytes.includes('assert'),
  );
  return pathsOf(unseen).filter((path) => !isHelper(path));
}

function testFilesOf(files: Patch): string[] {
  const named = pathsOf(files).filter(holdsTests);
  return named.length > 0 ? named : pathsOf(files);
}

async function tryOnce(
  suite: Suite,
  { patch, sides }: Subject,
  files: Patch,
  command: string,
  purpose: string,
): Promise<TestResult[]> {
  // The patch's own tests and hooks stay out, so they cannot touch the audit. An exit status needs the suite to pass.
  const under = suite.baseline.run.tests ? sides.source : patch;
  const run = await suite.once(toPatch([...under, ...files]), purpose, { command, only: pathsOf(files) });
  if (run.tests) return run.tests.filter(({ status }) => status !== 'skipped');
  if (run.exitCode !== 0) return [wholeRun(run, files)];

  // An exit status of 0 says nothing unless the command fails when these files are garbage.
  const garbage = files.map((file) => ({
    ...file,
    after: file.after && { ...file.after, bytes: Buffer.from(')(\n') },
  }));
  const control = await suite.once(toPatch([...under, ...garbage]), `${purpose} control`, { command });
  return control.exitCode === 0 ? [] : [wholeRun(run, files)];
}

function wholeRun({ exitCode, output }: TestRun, files: Patch): TestResult {
  const name = listSome(testFilesOf(files));
  const failure = { message: gistOf(output).slice(-3000), isOwnMistake: showsMistakeIn(output, pathsOf(files)) };
  return { id: name, file: '', name, ...(exitCode === 0 ? { status: 'passed' } : { status: 'failed', failure }) };
}

function describe(failed: readonly TestResult[], censor: (message: string) => string): string {
  const shown = failed.slice(0, MAX_FAILURES_SHOWN);
  return shown.map(({ id, failure }) => `${id}\n${cutMiddle(censor(failure?.message ?? ''), 800)}`).join('\n\n');
}

/** Keeps the error and the values that it names. Runners also quote the test's source, which must stay hidden. */
function withoutCode(message: string): string {
  const lines = message.split('\n');
  const pytestErrors = lines.filter((line) => /^E {2,}(?! *\+ +(where|and) )/.test(line));
  if (pytestErrors.length > 0) return pytestErrors.map((line) => line.replace(/^E +/, '')).join('\n');
  const fromError = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => /^\s*[\w.]*(Error|Exception)\b/.test(line)),
    ),
  );
  const quotesCode = /^\s*(at |>? *\d+ \||\| +\^|assert[.(]|File ")/;
  return fromError
    .filter((line) => !quotesCode.test(line))
    .join('\n')
    .trim();
}
