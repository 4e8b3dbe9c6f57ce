import { call, calls } from '../support/scripted-model.js';

const script = (operator: string) => `echo $(($1 ${operator} $2))\n`;

/** A repository whose `sum.sh` subtracts. It needs only a shell, so a whole proof takes a moment. */
export const SUM = {
  '.github/patchpilot.yml': 'test: sh test/run.sh\n',
  'sum.sh': script('-'),
  'test/run.sh': 'for file in test/*.test.sh; do sh "$file" || exit 1; done\n',
  'test/zero.test.sh': 'test "$(sh sum.sh 2 0)" = 2\n',
};
export const FIXED_SUM = script('+');

export const CHECK = 'test "$(sh sum.sh 2 3)" = 5';
export const NEW_TEST = { 'test/adds.test.sh': `${CHECK}\n` };

export const TEST_DIFF = `--- /dev/null\n+++ b/test/adds.test.sh\n@@ -0,0 +1 @@\n+${CHECK}\n`;
export const sourceDiff = (operator: string) =>
  `--- a/sum.sh\n+++ b/sum.sh\n@@ -1 +1 @@\n-${script('-')}+${script(operator)}`;
export const RIGHT = sourceDiff('+') + TEST_DIFF;
/** It keeps the old test passing, and fails the new one. */
export const WRONG = sourceDiff('- 2 *') + TEST_DIFF;

export const issueQuoting = (...diffs: string[]) =>
  `# The sum is wrong\n\n${diffs.map((diff) => `\`\`\`diff\n${diff}\`\`\`\n`).join('\n')}`;

export const writesTest = calls(
  call('write_file', { path: 'test/adds.test.sh', content: `${CHECK}\n` }),
  call('submit_test'),
);
export const fixesSum = calls(
  call('write_file', { path: 'sum.sh', content: FIXED_SUM }),
  call('submit_fix', { cause: 'It subtracts.', title: 'Add the numbers', change: 'It adds.' }),
);
