import { newFileDiff, type Scene, submitsFix, together, uses, writes } from '../support/engine.js';

export const countBy = (body: string) => `exports.count = (total, size) => {\n  ${body}\n};\n`;
const FLOOR = 'return Math.floor(total / size);';
export const CEIL = 'return Math.ceil(total / size);';
export const SPECIAL_CASE = 'return total === 31 && size === 10 ? 4 : Math.floor(total / size);';

export const asserts = (call: string, expected: number) =>
  `require('node:assert').equal(require('../src/count.js').${call}, ${expected});\n`;
export const JS_TEST = asserts('count(31, 10)', 4);

/** The pager's bug in JavaScript, which the harness can inspect and mutate. Only the exit status is known. */
export const COUNTER = {
  files: {
    'src/count.js': countBy(FLOOR),
    'test/run.js': `for (const file of require('node:fs').readdirSync(__dirname)) {
  if (file.endsWith('.test.js')) require('./' + file);
}\n`,
    'test/full.test.js': asserts('count(4, 2)', 2),
  },
  settings: { testCommand: 'node test/run.js' },
} satisfies Scene;

export const writesJsTest = together(writes('test/last.test.js', JS_TEST), uses('submit_test'));
export const countsBy = (body: string) =>
  together(writes('src/count.js', countBy(body)), submitsFix('It rounds down.'));

export const JS_TEST_DIFF = newFileDiff('test/last.test.js', JS_TEST);
export const jsFixDiff = (body: string) =>
  `--- a/src/count.js\n+++ b/src/count.js\n@@ -1,3 +1,3 @@\n exports.count = (total, size) => {\n-  ${FLOOR}\n+  ${body}\n };\n`;
