import { CHECK, FIXED_SUM, issueQuoting, RIGHT, SUM } from '../cli/sum.js';
import type { Files } from '../support/github/index.js';
import { call, calls } from '../support/scripted-model.js';
import type { World } from '../support/world.js';

export const BOT = 'patchpilot[bot]';

/** A repository whose issue 1 the App has fixed in pull request 2, from a quoted diff. */
export async function withOwnPullRequest(world: World, files: Files = SUM) {
  world.script([]);
  const repo = await world.github.createRepository({ files });
  const issue = await repo.openIssue({ title: 'The sum is wrong', body: issueQuoting(RIGHT) });
  await issue.addLabel('patchpilot');
  await world.runUntilIdle();
  const pull = repo.pullRequest(2);
  return { repo, issue, pull, fileAt: (path: string) => repo.git('show', `${pull.head}:${path}`) };
}

/** The fix again, under a comment. */
export const commented = (comment: string) => `# ${comment}\n${FIXED_SUM}`;
export const STRICTER_TEST = `${CHECK}\ntest "$(sh sum.sh 1 1)" = 2\n`;

/** The model writes these files, and hands them in. */
export function revises(files: Record<string, string>, words: object = {}) {
  const usual = { subject: 'Explain the sum', cause: 'It subtracted.', change: 'It adds, and says so.' };
  return calls(
    ...Object.entries(files).map(([path, content]) => call('write_file', { path, content })),
    call('submit_revision', { ...usual, ...words }),
  );
}

export const answers = (words: object) => calls(call('answer', words));
