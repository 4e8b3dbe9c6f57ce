import { posix } from 'node:path';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { nodesIn, type SyntaxNode } from '../../syntax/node.js';
import { isString } from '../../syntax/shapes.js';
import { holdsTests } from '../../toolchains/index.js';
import { type ChangedFile, changedFiles, isTouched } from './changed-file.js';
import { dataExamplesIn, isDataFile } from './data-examples.js';
import { type Example, examplesIn } from './examples.js';
import { isInspectable } from './inspectable.js';
import { lineNumbers } from './line-changes.js';
import { newTestsIn, titleOf } from './new-tests.js';
import { stringOf } from './values.js';

const MAX_FILES = 20;
const MAX_FILE_BYTES = 256 * 1024;

interface Sides {
  tree: BaseTree;
  test: Patch;
  source: Patch;
}

/** Examples from the tests that the base already had, and that the patch makes pass. */
export async function mendedExamples(
  sides: Sides,
  mended: readonly string[],
  edited: readonly ChangedFile[],
): Promise<Example[]> {
  const paths = new Set(mended.flatMap((id) => filesOf(id, sides)));
  const examples: Example[] = [];
  for (const path of [...paths].slice(0, MAX_FILES)) {
    const edit = edited.find((file) => file.path === path);
    const file = edit
      ? { ...edit, addedLines: linesIn(edit.after ? [edit.after.root] : []) }
      : await readWhole(sides.tree, path);
    if (!file) continue;
    const ids = mended.filter((id) => filesOf(id, sides).includes(path));
    const tests = newTestsIn(file);
    const named = tests.filter((test) => ids.some((id) => isNamedBy(id, test)));
    const unedited = named.filter((test) => !edit || !isTouched(edit, test));
    examples.push(...examplesIn({ ...file, addedLines: linesIn(unedited) }));
    const isLost = (id: string) => !named.some((test) => isNamedBy(id, test));
    // In an edited file, a test that cannot be found by name is most likely the edit.
    if (edit) continue;
    if (ids.some(isLost)) examples.push(...examplesIn(file).map((each) => ({ ...each, isGuess: true })));
    examples.push(...(await examplesReadBy(file, sides)));
  }
  return examples;
}

/** Where a test may be, given its id or, if only an exit status is known, its command. */
function filesOf(id: string, { tree, test, source }: Sides): string[] {
  const isReadable = (path: string) =>
    isInspectable(path) &&
    (tree.entries.get(path)?.size ?? Number.POSITIVE_INFINITY) <= MAX_FILE_BYTES &&
    !source.some((change) => change.path === path);
  const [head = ''] = id.split('::');
  if (tree.entries.has(head)) return [head].filter(isReadable);
  const named = head
    .split(/[\s'";&|()=]+/)
    .map((word) => posix.normalize(word))
    .filter(isReadable);
  if (named.length > 0 || test.length > 0) return named;
  const stems = source.map(({ path }) => posix.parse(path).name);
  const isNear = (path: string) => Number(stems.some((stem) => path.includes(stem)));
  return [...tree.entries.keys()]
    .filter((path) => isReadable(path) && holdsTests(path))
    .sort((a, b) => isNear(b) - isNear(a))
    .slice(0, MAX_FILES);
}

async function readWhole(tree: BaseTree, path: string): Promise<ChangedFile | undefined> {
  const [file] = await changedFiles([{ path, before: null, after: await tree.read(path) }]);
  return file;
}

function linesIn(nodes: readonly SyntaxNode[]): Set<number> {
  return new Set(nodes.flatMap(({ line, endLine }) => lineNumbers({ start: line - 1, end: endLine })));
}

function isNamedBy(id: string, test: SyntaxNode): boolean {
  const title = titleOf(test);
  const names = [id, id.replace(/\[.*\]$/, '')];
  return title !== undefined && names.some((name) => ['::', ' > ', '.'].some((joint) => name.endsWith(joint + title)));
}

/** The rows of the data files that a test file names, and that the patch leaves alone. */
async function examplesReadBy({ path, after }: ChangedFile, { tree, test, source }: Sides): Promise<Example[]> {
  const names = nodesIn(after?.root)
    .filter(isString)
    .map((node) => stringOf(node) ?? '')
    .filter(isDataFile);
  const paths = [...new Set(names.flatMap((name) => [posix.join(posix.dirname(path), name), posix.normalize(name)]))]
    .filter((each) => tree.entries.has(each) && ![...test, ...source].some((change) => change.path === each))
    .slice(0, MAX_FILES);
  const examples: Example[] = [];
  for (const each of paths) {
    const data = await tree.read(each);
    if (data) examples.push(...dataExamplesIn(each, data.bytes));
  }
  return examples;
}
