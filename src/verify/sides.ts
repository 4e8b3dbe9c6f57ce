import { diffArrays } from 'diff';
import { type FileChange, type FileState, type Patch, toPatch } from '../core/patch.js';
import { inlineTestLines, isTestSide, TEST_REGISTER } from '../toolchains/index.js';
import { isTestFile } from './test-files.js';

const MAX_WOVEN_BYTES = 1_000_000;

export interface Sides {
  test: Patch;
  source: Patch;
}

/**
 * A source file that holds tests of its own is on both sides, each with its part of the change. That is looked for
 * where the runner is known to find tests in the file, where tests are registered, or where the patch would otherwise have no test at all.
 */
export function splitSides(patch: Patch, suite?: { files: ReadonlySet<string>; harness: string }): Sides {
  const testFiles = new Set(patch.filter((change) => isTestFile(change, suite?.harness ?? '')));
  const parts = patch.map((change) => {
    const untouched = { ...change, after: change.before };
    if (testFiles.has(change)) return { test: change, source: untouched };
    const mayHoldTests = testFiles.size === 0 || suite?.files.has(change.path) || TEST_REGISTER.test(change.path);
    if (!mayHoldTests) return { test: untouched, source: change };
    const { path, before, after } = change;
    if (!isWeavable(before) || !isWeavable(after)) return { test: untouched, source: change };
    return {
      test: { ...change, after: weave(path, { sourceOf: before, testsOf: after }) },
      source: { ...change, after: weave(path, { sourceOf: after, testsOf: before }) },
    };
  });
  return { test: toPatch(parts.map(({ test }) => test)), source: toPatch(parts.map(({ source }) => source)) };
}

export function joinSides({ test, source }: Sides): Patch {
  const withTests = (change: FileChange): FileChange => {
    const testsOf = test.find(({ path }) => path === change.path)?.after ?? null;
    if (isTestSide(change.path) || !isWeavable(testsOf) || !isWeavable(change.after)) return change;
    return { ...change, after: weave(change.path, { sourceOf: change.after, testsOf }) };
  };
  return toPatch([...test, ...source.map(withTests)]);
}

function isWeavable(file: FileState | null): file is FileState {
  return file !== null && file.mode !== '120000' && file.bytes.length <= MAX_WOVEN_BYTES;
}

/** The source lines of one version of a file with the test lines of another. */
function weave(path: string, { sourceOf, testsOf }: Record<'sourceOf' | 'testsOf', FileState>): FileState {
  const [ours = [], theirs = []] = [
    [sourceOf, testsOf],
    [testsOf, sourceOf],
  ].map(([file, other]) => {
    const lines = file?.bytes.toString('latin1').split(/(?<=\n)/) ?? [];
    const marks = inlineTestLines(path, lines, other?.bytes.toString('latin1') ?? '');
    // With its kind in front, a line is never matched with an equal one of the other kind.
    return lines.map((line, index) => (marks[index] ? 'T' : 'S') + line);
  });
  const isTest = (line: string) => line.startsWith('T');
  if (ours.filter(isTest).join('') === theirs.filter(isTest).join('')) return sourceOf;

  const woven: string[] = [];
  let pending: string[] = [];
  for (const { added, removed, value } of diffArrays(ours, theirs)) {
    if (removed) pending = value.filter((line) => !isTest(line));
    else if (!added) woven.push(...pending.splice(0), ...value);
    else {
      // Our source lines take the place of theirs, so a docstring stays above its function's body.
      const place = Math.max(
        0,
        value.findIndex((line) => !isTest(line)),
      );
      woven.push(...value.slice(0, place), ...pending.splice(0), ...value.slice(place).filter(isTest));
    }
  }
  const lines = [...woven, ...pending].map(
    (line, index, all) => line.slice(1) + (line.endsWith('\n') || index === all.length - 1 ? '' : '\n'),
  );
  return { mode: sourceOf.mode, bytes: Buffer.from(lines.join(''), 'latin1') };
}
