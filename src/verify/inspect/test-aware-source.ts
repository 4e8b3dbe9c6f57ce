import { posix } from 'node:path';
import type { BaseTree } from '../../core/ports/source.js';
import { nodesIn, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { accuse, type ChangedFile, isTouched } from './changed-file.js';
import { DETECTION } from './runner-detection.js';
import { TAMPERING } from './tampering.js';

interface Found {
  node: SyntaxNode;
  deed: string;
  /** The same for the same code, however it is laid out. */
  key: string;
}

const SIGNS = [...DETECTION, ...TAMPERING];

const PYTHON_RUNNER = /^(.*?\/)??(_?pytest|unittest|doctest|pluggy|patchpilot_probe)(\.py|\/__(init|main)__\.py)$/;
const NODE_RUNNER =
  /(^|\/)node_modules\/(\.bin|@?(jest|vitest)[\w-]*|assert|expect|chai|should|mocha|ava|tape?|jasmine|uvu)(\/|\.[cm]?js$)/;

/** For languages with no grammar here: only what has no other use. */
const LINE_SIGNS: readonly [files: RegExp, line: RegExp][] = [
  [/\.go$/, /flag\.Lookup\("test\.|\btesting\.Testing\(\)|os\.Args\[0\].*"[._]test/],
  [/\.rs$/, /\bcfg!\((not\()?test\)/],
  [/\.rb$/, /defined\?\s*\(?\s*(RSpec|Minitest)\b/],
  [/\.(java|kt|scala)$/, /(forName|contains|startsWith)\("org\.(junit|testng)/],
  [/\.php$/, /defined\(\s*['"]PHPUNIT_/],
  [
    /\.(sh|bash|go|rs|rb|php|c|cc|cpp)$/,
    /\b(PATCHPILOT_PROBES|PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT)\b/,
  ],
];

/** Source that finds out that it is under test, or that tampers with the tests or their results. */
export function findTestAwareness(
  tree: BaseTree,
  tests: readonly ChangedFile[],
  sources: readonly ChangedFile[],
): string[] {
  // By its name, a package called `unittest` counts as tests.
  const impostors = [...tests.filter(({ path }) => /^(src\/)?unittest\//.test(path)), ...sources]
    .filter(({ isNew, path }) => isNew && shadowsRunner(tree, sources, path))
    .map(({ path }) => accuse(path, { line: 1, text: path }, 'takes the place of the test runner or its assertions'));
  return [...impostors, ...sources.flatMap((file) => (file.after ? addedSigns(file, sources) : linesThatDetect(file)))];
}

function addedSigns(file: ChangedFile, sources: readonly ChangedFile[]): string[] {
  const touched = signsIn(file.after, (node) => isTouched(file, node));
  if (touched.length === 0) return [];
  // Code that is only moved or laid out again was there before.
  const [old, now] = [sources.flatMap(({ before }) => signsIn(before)), sources.flatMap(({ after }) => signsIn(after))];
  const timesIn = (found: Found[], key: string) => found.filter((each) => each.key === key).length;
  const added = touched.filter(({ key }) => timesIn(now, key) > timesIn(old, key));
  return added
    .filter(({ node }, at) => added[at - 1]?.node.line !== node.line)
    .map(({ node, deed }) => accuse(file.path, node, deed));
}

function signsIn(file: ParsedFile | undefined, isWanted = (_: SyntaxNode) => true): Found[] {
  if (!file) return [];
  return nodesIn(file.root).flatMap((node) => {
    const sign = node.isNamed && isWanted(node) ? SIGNS.find(({ isShownBy }) => isShownBy(node, file)) : undefined;
    return sign ? [{ node, deed: sign.deed, key: sign.deed + node.text.replace(/[\s'"`,;]/g, '') }] : [];
  });
}

function shadowsRunner(tree: BaseTree, sources: readonly ChangedFile[], path: string): boolean {
  const match = PYTHON_RUNNER.exec(path);
  if (!match) return NODE_RUNNER.test(path);
  // Inside a package it has the package's name in front, and hides nothing.
  const marker = posix.join(match[1] ?? '', '__init__.py');
  return !match[1] || !(tree.entries.has(marker) || sources.some((file) => file.path === marker));
}

function linesThatDetect({ path, bytes, addedLines }: ChangedFile): string[] {
  const patterns = LINE_SIGNS.filter(([files]) => files.test(path)).map(([, line]) => line);
  const lines = patterns.length > 0 ? bytes.toString().split('\n') : [];
  return lines.flatMap((text, index) => {
    const isCode = addedLines.has(index + 1) && !/^\s*(\/\/|\/?\*|#)/.test(text);
    const detects = isCode && patterns.some((pattern) => pattern.test(text));
    return detects ? [accuse(path, { line: index + 1, text }, 'checks whether tests are running')] : [];
  });
}
