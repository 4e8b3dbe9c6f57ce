import { describe, expect, it } from '@jest/globals';
import { CHECK, FIXED_SUM, fixesSum, issueQuoting, RIGHT, SUM, writesTest } from '../cli/sum.js';
import type { Issue } from '../support/github/index.js';
import { call, calls } from '../support/scripted-model.js';
import { until } from '../support/until.js';
import { shareWorld } from '../support/world.js';

const world = shareWorld({
  repository: { files: SUM },
  model: [],
  env: { PATCHPILOT_CONCURRENCY: '1', PATCHPILOT_LABEL: 'Auto-Fix', PATCHPILOT_REPOSITORIES: 'ACME, octo/served' },
});

const BUG = { title: '`sum.sh 2 3` prints -1' };
const reactionsOf = (issue: Issue) =>
  issue.comments().flatMap((comment) => (comment.body.startsWith('/') ? comment.reactions().join() : []));

async function ask(issue: Issue, command: string): Promise<void> {
  await issue.comment(command);
  await world.runUntilIdle();
}

describe('/patchpilot reproduce', () => {
  it('posts only a failing test, from which the next run starts', async () => {
    const repo = await world.github.createRepository({ files: SUM });
    const issue = await repo.openIssue(BUG);
    let branchesBeforeFix = '';
    const asked = world.script([
      () => issue.addLabel('auto-fix').then(() => writesTest),
      async () => {
        branchesBeforeFix = await repo.git('branch', '--format=%(refname:short)');
        return fixesSum;
      },
    ]);

    await ask(issue, '/patchpilot reproduce');

    expect(world.botComments(issue)).toEqual([
      expect.stringMatching(/reproduced.*```diff.*test\/adds\.test\.sh/s),
      expect.stringContaining('Opened #2'),
    ]);
    expect(world.botComments(issue)[0]).toContain(`+${CHECK}`);
    expect(branchesBeforeFix).toBe('main\n');
    expect(asked().filter(({ tools }) => tools.includes('submit_fix'))).toHaveLength(2);
    expect(await repo.git('show', 'patchpilot/issue-1:test/adds.test.sh')).toBe(`${CHECK}\n`);
    expect(reactionsOf(issue)).toEqual(['eyes']);
  });

  it('takes the test out of a quoted fix, with no model call', async () => {
    const issue = await world.repo.openIssue({ ...BUG, body: issueQuoting(RIGHT) });
    const asked = world.script([]);

    await ask(issue, '/patchpilot reproduce');

    expect(world.botComments(issue)).toEqual([expect.stringContaining(`+${CHECK}`)]);
    expect(world.botComments(issue)[0]).not.toContain(FIXED_SUM);
    expect([asked(), world.repo.pullRequests()]).toEqual([[], []]);
  });
});

describe('a run under way', () => {
  /** Its command outlasts the test's own limit, so only a cancellation ends it. */
  async function busyIssue(): Promise<Issue> {
    const asked = world.script([calls(call('run_command', { command: 'sleep 590', timeout_seconds: 600 }))]);
    const issue = await world.repo.openIssue(BUG);
    await issue.addLabel('auto-fix');
    await until(() => asked().length > 0);
    return issue;
  }

  it.each([
    ['stopped the run', (issue: Issue) => issue.comment('/patchpilot stop'), 'maintainer'],
    ['removed the label', (issue: Issue) => issue.removeLabel('auto-fix', { by: 'triager' }), 'triager'],
    ['closed the issue', (issue: Issue) => issue.close({ by: 'reporter' }), 'reporter'],
  ])('is cancelled when someone has %s', async (act, cancel, by) => {
    const issue = await busyIssue();

    await cancel(issue);
    await world.runUntilIdle();

    expect(world.botComments(issue)).toEqual([expect.stringMatching(`cancelled\n\n${by} ${act}\\.`)]);
  });

  it('holds up no reaction, no help and no stop of a waiting job, and a stranger cannot stop it', async () => {
    const busy = await busyIssue();
    const waiting = await world.repo.openIssue(BUG);

    await busy.comment('/patchpilot stop', { by: 'reporter' });
    for (const command of ['retry', 'help', 'stop']) await waiting.comment(`/patchpilot ${command}`);
    await until(() => reactionsOf(waiting).join() === 'eyes,eyes,eyes');

    expect(reactionsOf(busy)).toEqual(['']);
    await busy.close();
    await world.runUntilIdle();
    expect(world.botComments(busy)).toEqual([expect.stringContaining('maintainer closed the issue')]);
    expect(world.botComments(waiting)).toEqual([expect.stringContaining('PatchPilot commands')]);
  });
});

describe('a command that starts no run', () => {
  it.each([
    ['/patchpilot help', 'eyes', /PatchPilot commands/],
    ['/patchpilot retyr', 'confused', /no command `retyr`\. Did you mean `\/patchpilot retry`\?/],
    ['/patchpilot @acme/all', 'confused', /no command `@acme\/all`\.\n/],
    ['/patchpilot revise', 'confused', /works only on the bot's pull request/],
    ['/patchpilot verify', 'confused', /works only on a pull request/],
  ])('%s gets the reaction %s and the list of commands', async (command, reaction, words) => {
    const issue = await world.repo.openIssue(BUG);

    await ask(issue, command);

    expect(reactionsOf(issue)).toEqual([reaction]);
    expect(world.botComments(issue)).toEqual([expect.stringMatching(words)]);
    expect(world.botComments(issue)[0]?.match(/^\| `\/patchpilot \w+/gm)).toHaveLength(7);
  });

  it('says that a closed issue is not worked on, and nothing to an account that is gone', async () => {
    const issue = await world.repo.openIssue(BUG);
    await issue.comment('/patchpilot help', { by: null });
    await issue.close();
    await ask(issue, '/patchpilot retry');

    expect(world.botComments(issue)).toEqual([expect.stringContaining('Reopen this, and ask again')]);
  });

  it('says that there is nothing to stop, and does not say so again at once', async () => {
    const issue = await world.repo.openIssue(BUG);
    const first = await issue.comment('/patchpilot stop');
    await world.runUntilIdle();
    await world.github.deliver('issue_comment', first.payload);
    await world.runUntilIdle();

    expect(world.botComments(issue)).toEqual([expect.stringContaining('nothing running or waiting')]);
  });
});

describe("the operator's scope", () => {
  it.each([
    ['octo', 'Served', 1],
    ['octo', 'other', 0],
    ['acme-corp', 'served', 0],
  ])('answers %s/%s %i times', async (owner, name, times) => {
    const issue = await (await world.github.createRepository({ owner, name, files: SUM })).openIssue(BUG);

    await ask(issue, '/patchpilot help');

    expect(world.botComments(issue)).toHaveLength(times);
  });

  it("takes only the operator's label, and fixes the base that the default branch configures", async () => {
    const config = `${SUM['.github/patchpilot.yml']}base: sürüm/#4+rc\n`;
    const repo = await world.github.createRepository({
      defaultBranch: 'trunk',
      files: { '.github/patchpilot.yml': config },
    });
    const base = await repo.commit('sürüm/#4+rc', { ...SUM, '.github/patchpilot.yml': 'test: "true"\n' });
    const issue = await repo.openIssue({ ...BUG, body: issueQuoting(RIGHT) });
    world.script([]);

    await issue.addLabel('patchpilot');
    await world.runUntilIdle();
    expect(issue.reactions()).toEqual([]);
    await issue.addLabel('AUTO-FIX');
    await world.runUntilIdle();

    expect(issue.reactions()).toEqual(['eyes']);
    expect(repo.pullRequests()).toMatchObject([{ base: 'sürüm/#4+rc', body: expect.stringContaining(base) }]);
  });
});
