import { describe, expect, it } from '@jest/globals';
import type { Files, RepositoryOptions } from '../support/github/index.js';
import { GREETER, GREETER_ISSUE, givesUp, spells, VAGUE_ISSUE, writesTest } from '../support/greeter.js';
import { call, calls } from '../support/scripted-model.js';
import { shareWorld } from '../support/world.js';

const world = shareWorld({ repository: {}, model: [] });

const greeter = (files: Files = {}, options: RepositoryOptions = {}) =>
  world.github.createRepository({ files: { ...GREETER, ...files }, ...options });

/** Labels a new issue and waits for the end. */
async function run(repo: typeof world.repo, text: { title: string; body: string } = GREETER_ISSUE) {
  const issue = await repo.openIssue(text);
  await issue.addLabel('patchpilot');
  await world.runUntilIdle();
  return issue;
}

/** Without the ids that change from run to run. */
const steady = (text = '') => text.replace(/^<!--.*-->\n/, '').replace(/\b([0-9a-f]{40}|[0-9a-f]{7})\b/g, 'COMMIT');

describe('a proved fix', () => {
  it('is one commit on the default branch, told of in one comment that is edited as the run goes', async () => {
    const repo = await greeter({}, { defaultBranch: 'sürüm/#4+rc' });
    await repo.commit('main', { 'greet.sh': 'echo stale\n' });
    const outlivesItsToken = () => {
      world.github.advanceClock(65 * 60_000);
      return spells('Hello');
    };
    world.script([writesTest, spells('Hallo'), outlivesItsToken]);

    const issue = await run(repo, { ...GREETER_ISSUE, title: 'Ошибка: a..b ~ [x].lock 🔥' });

    const [status, hypothesis, ...others] = issue.comments();
    const [pull] = repo.pullRequests();
    expect(others).toEqual([]);
    expect(status?.earlierBodies[0]).toContain('PatchPilot is working on this');
    expect(hypothesis?.edits).toBe(0);
    expect(pull).toMatchObject({ head: 'patchpilot/issue-1', base: 'sürüm/#4+rc' });
    expect(await repo.git('rev-parse', 'patchpilot/issue-1^')).toBe(await repo.git('rev-parse', 'sürüm/#4+rc'));
    expect(steady(status?.body)).toMatchSnapshot('status');
    expect(steady(hypothesis?.body)).toMatchSnapshot('failed hypothesis');
    expect(steady(pull?.body)).toMatchSnapshot('pull request');
    expect(await repo.git('log', '-1', '--format=%B', 'patchpilot/issue-1')).toMatchSnapshot('commit message');
  });

  it('keeps the moves, deletions, links, modes and bytes that the agent made', async () => {
    const repo = await greeter({ 'a.txt': 'a\n', 'c.txt': 'c\n', 'bin/run.sh': { mode: '100755', content: 'one\n' } });
    const command = `mkdir lib; mv a.txt lib/; rm c.txt; : > d.txt; echo two >> bin/run.sh; chmod +x greet.sh
      ln -s greet.sh hello.sh; printf '\\000\\377' > logo.bin`;
    world.script([
      writesTest,
      calls(
        call('run_command', { command }),
        call('edit_files', { edits: [{ path: 'greet.sh', old_text: 'Helo', new_text: 'Hello' }] }),
        call('submit_fix', { cause: 'A typo.', title: 'Tidy up', change: 'Much.', include: ['logo.bin'] }),
      ),
    ]);

    await run(repo);

    const raw = await repo.git('diff', '--raw', '--no-renames', 'main', 'patchpilot/issue-1');
    expect(raw.replace(/^:\d+ (\d+) \w+ \w+ (\w)\t/gm, '$2 $1 ').split('\n')).toEqual([
      'D 000000 a.txt',
      'M 100755 bin/run.sh',
      'D 000000 c.txt',
      'A 100644 d.txt',
      'M 100755 greet.sh',
      'A 120000 hello.sh',
      'A 100644 lib/a.txt',
      'A 100644 logo.bin',
      'A 100644 test/hello.test.sh',
      '',
    ]);
  });

  it('is published by a retry, with no model call, if GitHub failed to open its pull request', async () => {
    const repo = await greeter();
    world.script([writesTest, spells('Hello')]);
    const lift = world.github.fail({ method: 'POST', path: /\/pulls$/, status: 500, times: Infinity });
    const issue = await run(repo).finally(lift);
    expect(world.botComments(issue)).toEqual([
      expect.stringContaining('The proved fix is on the branch `patchpilot/issue-1`'),
    ]);
    expect(repo.pullRequests()).toEqual([]);

    const asked = world.script([]);
    await issue.comment('/patchpilot retry');
    await world.runUntilIdle();

    expect(asked()).toEqual([]);
    expect(repo.pullRequests()).toMatchObject([{ title: 'Say Hello', head: 'patchpilot/issue-1' }]);
    expect(world.botComments(issue)[1]).toContain('Opened #2');
  });

  it("never replaces a person's commit, and comes in a new pull request once theirs is closed", async () => {
    const repo = await greeter();
    world.script([writesTest, spells('Hello')]);
    const issue = await run(repo);
    const theirs = await repo.commit('patchpilot/issue-1', { 'NEWS.md': 'Mended.\n' });

    const asked = world.script([writesTest, spells('Hello there')]);
    await issue.comment('/patchpilot retry');
    await world.runUntilIdle();
    expect(asked()).toEqual([]);
    expect(steady(world.botComments(issue)[1])).toMatchSnapshot();

    await repo.pullRequest(2).close();
    await issue.comment('/patchpilot retry');
    await world.runUntilIdle();
    expect(repo.pullRequests()).toMatchObject([{ state: 'closed' }, { state: 'open', head: 'patchpilot/issue-1-2' }]);
    expect(await repo.git('rev-parse', 'patchpilot/issue-1')).toBe(`${theirs}\n`);
  });
});

describe('a run without a fix', () => {
  /** The App's only comment, given that it left no branch and no pull request. */
  async function onlyComment(repo: typeof world.repo, text?: typeof GREETER_ISSUE): Promise<string> {
    const comments = world.botComments(await run(repo, text));
    expect(comments).toHaveLength(1);
    expect(await repo.git('branch', '--list', 'patchpilot*')).toBe('');
    expect(repo.pullRequests()).toEqual([]);
    return steady(comments[0]);
  }

  it('asks three questions at most about a vague issue, in a new comment, after one model call', async () => {
    const asked = world.script([], { kind: 'vague', questions: ['What?', 'Where?', 'When?', 'Why?'] });

    const issue = await run(await greeter(), VAGUE_ISSUE);

    expect(issue.comments()).toMatchObject([{ edits: 0, body: expect.not.stringContaining('Why?') }]);
    expect(steady(issue.comments()[0]?.body)).toMatchSnapshot();
    expect(asked()).toHaveLength(1);
  });

  it('shows the mending of a typo in the docs as an unverified diff', async () => {
    const mendsTypo = calls(
      call('edit_files', { edits: [{ path: 'README.md', old_text: 'greting', new_text: 'greeting' }] }),
      call('submit_untestable', { reason: 'Only the README changes.' }),
    );
    world.script([mendsTypo], { kind: 'untestable' });

    expect(await onlyComment(await greeter(), { title: 'Typo in the README', body: 'greting' })).toMatchSnapshot();
  });

  it('does not believe a model that declares the bug fixed and changed nothing', async () => {
    const claims = calls(call('submit_fix', { cause: 'None.', title: 'Fix it', change: 'Nothing.' }));
    world.script([writesTest, claims, ...Array(5).fill({ text: 'It is fixed.' })]);

    expect(await onlyComment(await greeter())).toMatchSnapshot();
  });

  it('refuses a quoted diff that changes a workflow, by name and before any write', async () => {
    const repo = await greeter({ '.github/workflows/ci.yml': 'on: push\n' });
    const path = '.github/workflows/ci.yml';
    const diff = `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-on: push\n+on: fork\n`;
    world.script([writesTest, givesUp]);

    const issue = await run(repo, { ...GREETER_ISSUE, body: `\`\`\`diff\n${diff}\`\`\`` });

    expect(world.botComments(issue)[1]).toContain(`${path} is protected`);
    expect(world.github.requests.filter((r) => r.path.endsWith(`/${repo.name}/git/trees`))).toEqual([]);
  });

  it('names the failure of the model, and what would help', async () => {
    world.script([{ status: 401 }]);

    expect(await onlyComment(await greeter())).toMatch(/stopped by an error.*401.*What would help/s);
  });

  it.each<[string, Files, RegExp]>([
    [
      'a misspelt setting',
      { ...GREETER, '.github/patchpilot.yml': 'test: "true"\nimgae: node\n' },
      /patchpilot\.yml, line 2: there is no setting `imgae`/,
    ],
    ['settings that are not YAML', { ...GREETER, '.github/patchpilot.yml': 'test: [\n' }, /not valid YAML/],
    ['no way to run tests', { ...GREETER, '.github/patchpilot.yml': null }, /no way to run tests.*Set `test`/s],
    ['no commits', {}, /has no commits.*Push the code first/s],
  ])('says what to do about a repository with %s, and asks no model for a fix', async (_, files, words) => {
    const asked = world.script([]);

    const comment = await onlyComment(await world.github.createRepository({ files }));

    expect(comment).toMatch(words);
    expect(comment).toMatch(/What would help.*\/patchpilot retry/s);
    expect(asked().filter(({ tools }) => !tools.includes('try_setup'))).toEqual([]);
  });

  it('says so if the App may comment, but is refused what the run needs', async () => {
    const body = { message: 'Resource not accessible by integration' };
    world.github.fail({ path: /\/matching-refs\//, status: 403, body });

    expect(await onlyComment(await greeter())).toMatch(/could not start.*not accessible.*permissions/s);
  });
});
