import { readFileSync } from 'node:fs';
import { call, calls } from './scripted-model.js';

const read = (path: string) => readFileSync(new URL(`../../fixtures/pager/${path}`, import.meta.url), 'utf8');

/** A small repository whose `paginate` drops a last page that is not full. */
export const PAGER = Object.fromEntries(
  ['README.md', 'package.json', 'src/pager.js', 'test/pager.test.js'].map((path) => [path, read(`repository/${path}`)]),
);

export const PAGER_ISSUE = { title: 'The last page is missing', body: '`paginate([1, 2, 3], 2)` returns `[[1, 2]]`.' };

/** Fenced diffs, each with the same new test. The wrong one makes it pass, and breaks the old tests. */
export const WRONG_DIFF = read('issue.md').match(/^```diff\n[\s\S]*?^```$/m)?.[0] ?? '';
export const RIGHT_DIFF = WRONG_DIFF.replace('Math.floor(total / size) + 1', 'Math.ceil(total / size)');

export const LAST_PAGE_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/pager.js';

test('keeps a last page that is not full', () => {
  assert.deepEqual(paginate([1, 2, 3], 2), [[1, 2], [3]]);
});
`;

export const writesTest = calls(
  call('write_file', { path: 'test/last-page.test.js', content: LAST_PAGE_TEST }),
  call('submit_test'),
);

/** A turn that replaces the faulty expression, and hands that in. */
export function tries(cause: string, expression: string) {
  return calls(
    call('edit_files', {
      edits: [{ path: 'src/pager.js', old_text: 'Math.floor(total / size)', new_text: expression }],
    }),
    call('submit_fix', {
      cause,
      title: 'Count a last page that is not full',
      change: `The count is now \`${expression}\`.`,
    }),
  );
}

export const addsOne = tries('The count is one too low.', 'Math.floor(total / size) + 1');
export const roundsUp = tries('The page count rounds down.', 'Math.ceil(total / size)');
