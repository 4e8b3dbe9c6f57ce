import { type FileChange, type Patch, toPatch } from '../core/patch.js';
import type { TestRun } from '../core/test-run.js';
import type { Reason } from '../core/verdict.js';
import { holdsTests } from '../toolchains/index.js';
import type { Evidence } from './evidence.js';
import { type Hunk, hunksOf, withoutHunks } from './inspect/hunks.js';
import { joinSides, type Sides } from './sides.js';
import type { Suite } from './suite.js';

/** An exit status cannot say which test did what. These further runs find out what a report would have shown. */

const MAX_REWRITES_TRIED = 20;
const IMPORT_LINE = /^(import |from \S+ import |#include |use |\. |source |(const|let|var) .*\brequire\(|require\()/;

/** A statement that fails the test file in which it is reached. */
const TRIPWIRES: [RegExp, string][] = [
  [/\.[cm]?[jt]sx?$/, "throw new Error('tripwire');"],
  [/\.py$/, "raise RuntimeError('tripwire')"],
  [/\.(ba)?sh$/, 'exit 1'],
];

const passes = ({ exitCode }: TestRun) => exitCode === 0;

/**
 * A new failing test would hide that an old one was deleted. So each edit to the tests is tried alone: only those
 * that fail on the base are rewritten expectations, and they must be enough to make the old tests pass.
 */
export async function hidesBreakage(
  suite: Suite,
  { test, source }: Sides,
  { baseline, after, oldTests }: Evidence,
): Promise<boolean> {
  if (!oldTests || oldTests.runs.some(passes) || !after.runs.every(passes)) return false;
  const hunks = await hunksOf(test);
  const alone = (hunk: Hunk) =>
    withoutHunks(
      test,
      hunks.filter((other) => other !== hunk),
    );
  const replacements = hunks.filter(({ extent }) => 'removed' in extent && extent.removed.end > extent.removed.start);
  if (replacements.length > MAX_REWRITES_TRIED || !baseline.runs.every(passes)) return true;

  const kept = hunks.filter((hunk) => addsOnlyImports(alone(hunk)));
  for (const hunk of replacements) if (!passes(await suite.once(alone(hunk), 'test edit'))) kept.push(hunk);
  const rewritten = withoutHunks(
    test,
    hunks.filter((hunk) => !kept.includes(hunk)),
  );
  return !passes(await suite.once(joinSides({ test: rewritten, source }), 'old tests'));
}

function addsOnlyImports(patch: Patch): boolean {
  const rest = (bytes: Buffer) =>
    bytes
      .toString()
      .split('\n')
      .filter((line) => line.trim() && !IMPORT_LINE.test(line))
      .join('\n');
  return patch.every(
    ({ before, after }) =>
      before && after && after.bytes.length >= before.bytes.length && rest(before.bytes) === rest(after.bytes),
  );
}

/** With a tripwire after the imports of its tests, the patch must fail. If not, it passes by never reaching them. */
export async function checkTestsAreReached(suite: Suite, patch: Patch, { test }: Sides): Promise<Reason[]> {
  const wired = test.filter(({ path }) => holdsTests(path)).flatMap(withTripwire);
  if (wired.length === 0 || !passes(await suite.once(toPatch([...patch, ...wired]), 'tripwire'))) return [];
  const message =
    'With the patch, the command succeeds even when its tests are made to fail: it ends before it runs them.';
  return [{ code: 'tests_missing', message }];
}

function withTripwire(change: FileChange): FileChange[] {
  const tripwire = TRIPWIRES.find(([extension]) => extension.test(change.path))?.[1];
  if (!tripwire || !change.after || change.after.mode === '120000') return [];
  const lines = change.after.bytes.toString('latin1').split('\n');
  let last = lines.findLastIndex((line) => IMPORT_LINE.test(line));
  if (/[({]\s*$/.test(lines[last] ?? '')) last = lines.findIndex((line, index) => index > last && /^[)}]/.test(line));
  lines.splice(last + 1, 0, tripwire);
  return [{ ...change, after: { ...change.after, bytes: Buffer.from(lines.join('\n'), 'latin1') } }];
}
