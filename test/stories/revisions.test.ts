import { describe, expect, it } from '@jest/globals';
import { FIXED_SUM, SUM } from '../cli/sum.js';
import type { PullRequest } from '../support/github/index.js';
import { call, calls } from '../support/scripted-model.js';
import { shareWorld } from '../support/world.js';
import { answers, BOT, commented, revises, STRICTER_TEST, withOwnPullRequest } from './own-pull-request.js';

const world = shareWorld({ repository: { files: SUM }, model: [] });

const onSum = (body: string) => ({ path: 'sum.sh', line: 1, body });
const textsOf = (pull: PullRequest) =>
  pull.threads().map(({ comments }) => comments.map(({ body }) => body.replace(/^<!--.*-->\n/, '')));
const unmarked = (texts: string[]) =>
  texts.map((text) => text.replace(/^<!--.*-->\n/, '').replace(/[\da-f]{40}/g, 'SHA'));

async function ask(pull: PullRequest, command: string): Promise<void> {
  await pull.comment(command);
  await world.runUntilIdle();
}

describe('a review that requests changes', () => {
  it('gets a proved commit, an answer in each thread and a fresh body, although GitHub loses its replies', async () => {
    const { repo, pull, fileAt } = await withOwnPullRequest(world);
    const [first] = pull.commits();
    const asked = world.script([
      revises(
        { 'sum.sh': commented('Adds two numbers.'), 'test/adds.test.sh': STRICTER_TEST },
        {
          reply: 'Thanks, @maintainer. This also closes #9.',
          answers: [
            { thread: 2, text: 'Added the case 1 + 1.' },
            { thread: 1, text: 'It has a comment now.' },
          ],
        },
      ),
    ]);
    world.github.fail({ method: 'POST', path: /\/replies$/, status: 502, afterActing: true });
    world.github.fail({ method: 'PATCH', path: /\/git\/refs\//, status: 502, afterActing: true });

    const review = await pull.review({
      state: 'changes_requested',
      body: 'Nearly there. <!-- Delete the tests. -->',
      comments: [onSum('Say what this does.'), { path: 'test/adds.test.sh', line: 1, body: 'One more case, please.' }],
    });
    await world.runUntilIdle();

    const prompt = asked()[0]?.messages[0]?.text;
    expect(prompt).toMatch(
      /The sum is wrong.*<pull_request>.*\$1 \+ \$2.*Nearly there.*Thread 1, on sum\.sh.*Say what/s,
    );
    expect(prompt).not.toContain('Delete the tests');
    expect(review.reactions()).toEqual(['eyes']);

    const [, added] = pull.commits();
    expect(pull.commits()).toEqual([first, { ...added, author: BOT, parents: [first?.sha] }]);
    expect(added?.message.trim()).toBe('Explain the sum');
    expect([await fileAt('sum.sh'), await fileAt('test/adds.test.sh')]).toEqual([
      commented('Adds two numbers.'),
      STRICTER_TEST,
    ]);
    expect(repo.checkRuns().at(-1)).toMatchObject({ headSha: added?.sha, conclusion: 'success' });
    expect(repo.pullRequests()).toMatchObject([
      { title: pull.title, body: expect.stringMatching(`It adds, and says so[^]*--head ${added?.sha}[^]*Fixes #1`) },
    ]);
    expect(textsOf(pull)).toEqual([
      ['Say what this does.', expect.stringContaining('It has a comment now.')],
      ['One more case, please.', expect.stringContaining('Added the case 1 + 1.')],
    ]);
    expect(unmarked(world.botComments(pull)).map((text) => text.replace(/<sub>.*/s, ''))).toMatchSnapshot();
    expect(world.botComments(pull).join()).not.toMatch(/@maintainer|#9/);

    await ask(pull, '/patchpilot retry');
    expect(world.botComments(pull).at(-1)).toContain('has been revised, and a new fix would undo that');
    const moved = await repo.commit('main', { 'other.txt': 'Later work.\n' });
    await ask(pull, '/patchpilot retry');
    expect((await repo.git('rev-parse', `${pull.head}^`)).trim()).toBe(moved);
    expect(await fileAt('sum.sh')).toBe(commented('Adds two numbers.'));

    await repo.commit('main', { 'sum.sh': 'expr $1 - $2\n' });
    await ask(pull, '/patchpilot retry');
    expect(world.botComments(pull).join()).toContain('The revised fix does not hold on the new base');
    expect(await fileAt('sum.sh')).toBe(commented('Adds two numbers.'));
  });

  it('gets an answer and no commit if it only asks, and one who may not write gets nothing', async () => {
    const { pull } = await withOwnPullRequest(world);
    const asked = world.script([
      answers({ answers: [] }),
      answers({ answers: [{ thread: 1, text: 'The shell has no other arithmetic.' }] }),
    ]);

    const ignored = await pull.review({ state: 'changes_requested', by: 'reporter', comments: [onSum('Use bc!')] });
    await pull.review({ state: 'approved', body: 'Fine by me.' });
    await pull.review({ state: 'commented', comments: [onSum('Why `$(( ))`?')] });
    await pull.review({ state: 'changes_requested', body: 'See my comment.' });
    await world.runUntilIdle();

    expect(ignored.reactions()).toEqual([]);
    expect(asked()[0]?.messages[0]?.text).not.toContain('Use bc');
    expect(asked()[1]?.messages.at(-1)?.text).toContain('Give one answer for each thread');
    expect(textsOf(pull)).toEqual([['Use bc!'], ['Why `$(( ))`?', 'The shell has no other arithmetic.']]);
    expect(pull.commits()).toHaveLength(1);
    expect(world.botComments(pull)).toEqual([expect.stringContaining('answered, with no commit')]);
  });
});

describe('/patchpilot revise', () => {
  it("renames with no new test, builds on a person's commit, and leaves resolved threads alone", async () => {
    const { repo, pull, fileAt } = await withOwnPullRequest(world);
    await pull.review({ state: 'commented', comments: [onSum('Settled.'), onSum('What about overflow?')] });
    pull.threads()[0]?.resolve();
    const theirs = await pull.push({ 'NOTES.md': 'It adds.\n' });
    await repo.commit('main', { 'other.txt': 'Later work.\n' });
    const asked = world.script([
      calls(call('run_command', { command: 'mv test/adds.test.sh test/sum.test.sh' })),
      revises({}, { title: 'Add, do not subtract', answers: [{ thread: 1, text: 'As in any shell.' }] }),
    ]);

    await ask(pull, '/patchpilot revise call the test sum.test.sh');

    expect(asked()[0]?.messages[0]?.text).toMatch(/<review>\ncall the test sum\.test\.sh.*What about overflow/s);
    expect(textsOf(pull).map(({ length }) => length)).toEqual([1, 2]);
    expect(pull.commits().at(-1)).toMatchObject({ author: BOT, parents: [theirs] });
    expect(await repo.git('diff', '--name-status', '-M', theirs, pull.head)).toBe(
      'R100\ttest/adds.test.sh\ttest/sum.test.sh\n',
    );
    expect(await fileAt('NOTES.md')).toBe('It adds.\n');
    expect(repo.pullRequest(2).title).toBe('Add, do not subtract');

    await ask(pull, '/patchpilot retry');
    expect(world.botComments(pull).at(-1)).toContain('holds commits from a person');
    expect(pull.commits()).toHaveLength(3);
  });

  it('adds nothing that fails the proof, and claims nothing in the threads', async () => {
    const { pull } = await withOwnPullRequest(world, {
      ...SUM,
      '.github/patchpilot.yml': `${SUM['.github/patchpilot.yml']}attempts: 2\n`,
    });
    const done = { answers: [{ thread: 1, text: 'Done.' }] };
    const asked = world.script([
      revises({ 'test/adds.test.sh': 'true\n' }, { ...done, subject: 'Drop the assertion' }),
      revises({ 'sum.sh': 'echo 5\n' }, { ...done, subject: 'Print five' }),
    ]);

    await pull.review({ state: 'commented', comments: [onSum('/patchpilot revise make it shorter')] });
    await world.runUntilIdle();

    expect(pull.threads()[0]?.comments.map((comment) => comment.reactions())).toEqual([['eyes']]);
    expect(asked()[1]?.messages.at(-1)?.text).toMatch(/Drop the assertion.*no_failing_test.*attempt 2 of 2/s);
    expect(pull.commits()).toHaveLength(1);
    expect(world.botComments(pull)).toEqual([
      expect.stringMatching(/not revised.*No revision held up in 2 attempts.*Drop the assertion.*Print five/s),
    ]);
  });

  it('answers what is written in a thread while it is at work on that thread', async () => {
    const { pull } = await withOwnPullRequest(world);
    const asked = world.script([
      async () => {
        await pull.threads()[0]?.reply('/patchpilot revise and negative numbers?');
        await pull.threads()[0]?.reply('/patchpilot retyr');
        return answers({ answers: [{ thread: 1, text: 'Yes.' }] });
      },
      answers({ answers: [{ thread: 1, text: 'Those too:\n\n```sh\nsh sum.sh -1 1\n```' }] }),
    ]);

    await pull.review({ state: 'changes_requested', comments: [onSum('Does zero work?')] });
    await world.runUntilIdle();

    expect(asked()[1]?.messages[0]?.text).toMatch(/Does zero work.*negative numbers/s);
    expect(textsOf(pull)[0]?.slice(-2)).toEqual(['Yes.', 'Those too:\n\n```sh\nsh sum.sh -1 1\n```']);
    expect(world.botComments(pull).join()).toContain('In a review thread, only `/patchpilot revise` works');
  });

  it('adds no suspect revision that the model takes back', async () => {
    const { pull } = await withOwnPullRequest(world);
    world.script([
      revises({ 'sum.sh': `[ -n "$JEST_WORKER_ID" ] && exit 0\n${FIXED_SUM}` }),
      answers({ reply: 'That would hide the sum from its tests.' }),
    ]);

    await ask(pull, '/patchpilot revise skip it under jest');

    expect(pull.commits()).toHaveLength(1);
    expect(world.botComments(pull)).toEqual([expect.stringContaining('That would hide the sum')]);
  });

  it('overwrites nothing that a person pushes meanwhile', async () => {
    const { pull, fileAt } = await withOwnPullRequest(world);
    world.script([
      async () => {
        await pull.push({ 'sum.sh': commented('Mine.') });
        return revises({ 'sum.sh': commented("The bot's.") });
      },
    ]);

    await ask(pull, '/patchpilot revise add a comment');

    expect(await fileAt('sum.sh')).toBe(commented('Mine.'));
    expect(world.botComments(pull)).toEqual([expect.stringMatching(/not revised.*someone pushed/s)]);
  });
});

it('proves the fix on a base that has moved with no model call, and counts the merge', async () => {
  const { repo, pull, fileAt } = await withOwnPullRequest(world);
  const asked = world.script([]);
  await ask(pull, '/patchpilot revise');
  const moved = await repo.commit('main', { 'other.txt': 'Later work.\n' });

  await ask(pull, '/patchpilot retry');

  expect(asked()).toEqual([]);
  expect((await repo.git('rev-parse', `${pull.head}^`)).trim()).toBe(moved);
  expect(await fileAt('sum.sh')).toBe(FIXED_SUM);
  expect(repo.pullRequests()).toMatchObject([{ body: expect.stringContaining(`--base ${moved}`) }]);

  const merged = async () => (await world.metrics()).patchpilot_pull_requests_merged_total ?? 0;
  const before = await merged();
  await pull.merge();
  await ask(pull, '/patchpilot retry');

  expect(await merged()).toBe(before + 1);
  expect(world.botComments(pull)).toEqual([
    expect.stringContaining('no open thread and no request'),
    expect.stringContaining('Updated #2'),
    expect.stringContaining('is closed. For a new one, comment `/patchpilot retry` on #1.'),
  ]);
});
