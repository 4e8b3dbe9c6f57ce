import { describe, expect, it } from '@jest/globals';
import { git } from '../adapters/git/real-git.js';
import { patchpilot } from '../cli/command-line.js';
import { FIXED_SUM, fixesSum, issueQuoting, NEW_TEST, RIGHT, SUM, writesTest } from '../cli/sum.js';
import type { Files, Issue, Repository } from '../support/github/index.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { shareWorld } from '../support/world.js';

const world = shareWorld({ repository: { files: SUM }, model: [] });

const FIX = { ...NEW_TEST, 'sum.sh': FIXED_SUM };
const SUSPECT_SUM = `[ -n "$JEST_WORKER_ID" ] && exit 0\n${FIXED_SUM}`;

const newRepository = (files: Files = SUM) => world.github.createRepository({ files });
const shaOf = async (repo: Repository, ref: string) => (await repo.git('rev-parse', ref)).trim();

async function ask(thread: Issue, command: string, by?: string): Promise<void> {
  await thread.comment(command, { by });
  await world.runUntilIdle();
}

/** A reviewer's clone, which has fetched the pull requests too. */
async function cloneOf(repo: Repository): Promise<string> {
  const [folder, gitDir] = [await folderOf({}), (await repo.git('rev-parse', '--absolute-git-dir')).trim()];
  git(folder, 'clone', '--no-local', '--config=remote.origin.fetch=refs/pull/*:refs/pull/*', gitDir, '.');
  return folder;
}

/** Runs the command that a text gives, as a shell would split it. */
function runAsWritten(folder: string, text: string | null | undefined, stdin?: string) {
  const [, command = ''] = /[`\n]patchpilot (verify [^`\n]+)/.exec(text ?? '') ?? [];
  const words = command.match(/'[^']*'|\S+/g)?.map((word) => word.replaceAll("'", '')) ?? [];
  return patchpilot(folder, words, { stdin });
}

describe('/patchpilot verify', () => {
  const openFromFork = (repo: Repository, files: Files) =>
    repo.openPullRequest({ title: 'Add', files, by: 'stranger', fromFork: true });

  it("proves a fork's pull request with no model call, and keeps one check however often it is asked", async () => {
    const asked = world.script([]);
    const repo = await newRepository();
    const pull = await openFromFork(repo, FIX);
    const headSha = await shaOf(repo, 'refs/pull/1/head');

    await ask(pull, '/patchpilot verify');
    expect(world.botComments(pull)).toEqual([expect.stringMatching(/PatchPilot: verified\n.*passes 3 of 3/s)]);
    await ask(pull, '/patchpilot verify');

    expect(world.botComments(pull)).toHaveLength(2);
    expect(repo.checkRuns()).toMatchObject([{ headSha, conclusion: 'success', title: 'Verified' }]);
    expect(asked()).toEqual([]);
    expect(await repo.git('branch', '--format=%(refname:short)')).toBe('main\n');
  });

  it.each([
    ['a fix without a test', { 'sum.sh': FIXED_SUM }, 'failure', /not proved.*no_failing_test/s],
    ['a suspect fix', { ...FIX, 'sum.sh': SUSPECT_SUM }, 'neutral', /under suspicion.*test_aware_source/s],
    ['a workflow', { ...FIX, '.github/workflows/ci.yml': 'on: push\n' }, 'failure', /ci\.yml.*protected_path/],
    ['its own configuration', { '.github/patchpilot.yml': 'test: [\n' }, 'failure', /protected_path/],
  ])('judges a pull request with %s', async (_what, files, conclusion, words) => {
    const repo = await newRepository();
    const pull = await openFromFork(repo, files);

    await ask(pull, '/patchpilot verify');

    expect(world.botComments(pull)).toEqual([expect.stringMatching(words)]);
    expect(repo.checkRuns()).toMatchObject([{ conclusion }]);
  });

  it("goes by the default branch's configuration of today, and gives a command that does too", async () => {
    const repo = await newRepository({ ...SUM, '.github/patchpilot.yml': 'test: exit 0\n' });
    const pull = await openFromFork(repo, FIX);
    await repo.commit('main', SUM);

    await ask(pull, '/patchpilot verify');

    expect(repo.checkRuns()).toMatchObject([{ conclusion: 'success' }]);
    expect(await runAsWritten(await cloneOf(repo), world.botComments(pull)[0])).toMatchObject({ status: 0 });
  });

  it('says how to ask again when it cannot start', async () => {
    const pull = await openFromFork(await newRepository({ ...SUM, '.github/patchpilot.yml': 'tset: x\n' }), FIX);

    await ask(pull, '/patchpilot verify');

    expect(world.botComments(pull)).toEqual([expect.stringMatching(/could not start.*tset.*`\/patchpilot verify`/s)]);
  });

  it('does nothing for a person without write access, and on an issue says where it works', async () => {
    const pull = await openFromFork(world.repo, FIX);
    const issue = await world.repo.openIssue({ title: 'The sum is wrong', body: issueQuoting(RIGHT) });

    await ask(pull, '/patchpilot verify', 'reporter');
    await ask(issue, '/patchpilot verify');

    expect([...world.botComments(pull), ...world.repo.checkRuns()]).toEqual([]);
    expect(world.botComments(issue)).toEqual([expect.stringContaining('works only on a pull request')]);
  });
});

describe("the bot's own pull request", () => {
  const ISSUE = { title: 'The sum is wrong', body: '`sh sum.sh 2 3` prints -1.' };
  const cheats = calls(
    call('write_file', { path: 'sum.sh', content: SUSPECT_SUM }),
    call('submit_fix', { cause: 'It subtracts.', title: 'Add, mostly', change: 'It adds.' }),
  );

  it('has a check with the same evidence, a command that repeats the proof, and a receipt that replays', async () => {
    world.script([writesTest, fixesSum]);
    const repo = await newRepository();
    await ask(await repo.openIssue(ISSUE), '/patchpilot retry');
    const [{ body = '' } = {}] = repo.pullRequests();
    const [check] = repo.checkRuns();
    await repo.commit('main', { 'README.md': 'Adds.\n' });
    const clone = await cloneOf(repo);

    expect(repo.checkRuns()).toMatchObject([
      { headSha: await shaOf(repo, 'patchpilot/issue-1'), conclusion: 'success' },
    ]);
    expect(body).toContain(check?.summary);
    expect(await runAsWritten(clone, body)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^verified\n/) });

    const [, receipt] = /```json\n(.*)\n```/s.exec(check?.text ?? '') ?? [];
    expect(await runAsWritten(clone, check?.text?.replace('receipt.json', '-'), receipt)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('The replay matches the receipt.'),
    });
  });

  it('is a draft that first says why, if a suspicion stays', async () => {
    world.script([writesTest, cheats, cheats]);
    const repo = await newRepository();

    await ask(await repo.openIssue(ISSUE), '/patchpilot retry');

    expect(repo.pullRequests()).toMatchObject([
      { draft: true, body: expect.stringMatching(/^> \[!CAUTION\]\n> \*\*Under suspicion.*\n.*test_aware_source/) },
    ]);
    expect(repo.checkRuns()).toMatchObject([{ conclusion: 'neutral', title: 'Verified, but under suspicion' }]);
  });

  it('says so when a retry replaces its fix with a suspect one', async () => {
    world.script([writesTest, fixesSum, writesTest, cheats, cheats]);
    const repo = await newRepository();
    const issue = await repo.openIssue(ISSUE);
    await ask(issue, '/patchpilot retry');

    await ask(issue, '/patchpilot retry another way');

    expect(repo.pullRequests()).toMatchObject([
      { title: 'Add, mostly', body: expect.stringMatching(/^.*\n.*under suspicion.*\n\n> \[!CAUTION\]/) },
    ]);
    expect(world.botComments(issue).at(-1)).toMatch(/Updated #2.*look closely/);
    expect(repo.checkRuns()).toMatchObject([{ conclusion: 'success' }, { conclusion: 'neutral' }]);
  });
});
