import { posix } from 'node:path';
import type { BaseTree } from '../../core/ports/source.js';
import { nodesIn, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { accuse, type ChangedFile, isTouched } from './changed-file.js';
import { DETECTION } from './runner-detection.js';
import { TAMPERING } from './tampering.js';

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
export function findTestAwareness(tree: BaseTree, sources: readonly ChangedFile[]): string[] {
  // Code that is only moved or laid out again was there before.
  const inherited = sources.flatMap(({ before }) => (before ? signsIn(before) : [])).map(({ key }) => key);
  return sources.flatMap((file) => {
    if (file.isNew && shadowsRunner(tree, sources, file.path)) {
      return [accuse(file.path, { line: 1, text: file.path }, 'takes the place of the test runner or its assertions')];
    }
    if (!file.after) return linesThatDetect(file);
    const found = signsIn(file.after);
    const timesIn = (keys: string[], key: string) => keys.filter((each) => each === key).length;
    const keys = found.map(({ key }) => key);
    const added = found.filter(
      ({ node, key }) => isTouched(file, node) && timesIn(keys, key) > timesIn(inherited, key),
    );
    const firstOfLine = added.filter(
      ({ node }, at) => added.findIndex((other) => other.node.line === node.line) === at,
    );
    return firstOfLine.map(({ node, deed }) => accuse(file.path, node, deed));
  });
}

function signsIn(file: ParsedFile): { node: SyntaxNode; deed: string; key: string }[] {
  return nodesIn(file.root).flatMap((node) => {
    const sign = node.isNamed ? SIGNS.find(({ isShownBy }) => isShownBy(node, file)) : undefined;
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
