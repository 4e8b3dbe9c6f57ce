import { describe, expect, it } from '@jest/globals';
import { readableDiff } from '../../src/core/diff.js';
import { EVENT_VERSION, type RunEvent } from '../../src/core/events.js';
import { inheritance } from '../../src/core/findings.js';
import {
  ContextOverflow,
  type ModelRequest,
  ModelUnavailable,
  ModelUnusable,
  ToolsRefused,
} from '../../src/core/ports/model.js';
import { estimateTokens } from '../../src/core/usage.js';
import { describeUsage } from '../../src/report/progress.js';
import {
  addsOne,
  contentsOf,
  editsTo,
  fenced,
  fixDiff,
  LAST_PAGE_TEST,
  memoryStore,
  ONE_MORE,
  play,
  type Reply,
  ROUNDED_UP,
  roundsUp,
  scriptedModel,
  submitsFix,
  TEST_DIFF,
  type Turn,
  textOf,
  together,
  uses,
  writes,
  writesTest,
} from '../support/engine.js';

const addsTest = writes('test/last.test.sh', LAST_PAGE_TEST);
const givesUp = uses('give_up', { reason: 'No idea.' });
const fails = (Failure: typeof ModelUnusable) => () =>
  Promise.reject(new Failure('model_failed', 'It failed.', 'Mend it.'));
const resumed = (events: readonly RunEvent[]) =>
  memoryStore([...events, { version: EVENT_VERSION, seq: events.length + 1, at: '', type: 'run_resumed' }]);
const openingOf = (request?: ModelRequest) => textOf(request?.messages[0]);

describe('a fix that brings its test', () => {
  it('is proved after one model call', async () => {
    const { state, requests } = await play({ turns: [together(addsTest, roundsUp)] });
    expect(state).toMatchObject({
      ending: { outcome: 'verified' },
      attempts: 1,
      reproduction: { output: expect.stringContaining('FAILED') },
    });
    expect(requests).toHaveLength(1);
  });

  it('uses no attempt if the test passes without the fix, and each request only extends the one before', async () => {
    const hollow = writes('test/last.test.sh', 'true\n');
    const { state, toldBefore, requests } = await play({
      turns: [together(hollow, addsOne), together(addsTest, submitsFix('Low.')), roundsUp],
    });
    expect(toldBefore(1)).toContain('Not a reproduction');
    expect(state).toMatchObject({ ending: { outcome: 'verified' }, attempts: 2 });
    for (const [index, { system, tools, messages }] of requests.slice(0, -1).entries()) {
      const next = requests[index + 1];
      expect({ ...next, messages: next?.messages.slice(0, messages.length) }).toMatchObject({
        system,
        tools,
        messages,
      });
    }
  });

  it('waits for a fix that the issue quotes, and is dropped if only the test is wanted', async () => {
    const turns = [together(addsTest, addsOne)];
    const quoted = await play({ turns, task: { body: fenced(fixDiff(ROUNDED_UP)) } });
    const testOnly = await play({ turns, task: { goal: 'reproduce' } });
    expect(quoted.state).toMatchObject({
      attempts: 0,
      candidates: [{ source: 'issue' }],
      ending: { outcome: 'verified' },
    });
    expect(contentsOf(testOnly.ending.patch)).toEqual({ 'test/last.test.sh': LAST_PAGE_TEST });
  });

  it('is refused without a run if an earlier run tried the same diff', async () => {
    const turns = [together(addsTest, addsOne), givesUp];
    const retry = await play({ turns, task: inheritance((await play({ turns })).state) });
    expect(retry.toldBefore(1)).toContain('This very patch has been tried');
    expect(retry.state).toMatchObject({ candidates: [], reproduction: null });
  });
});

describe('a conversation that outgrows the context', () => {
  const CONTEXT = 12_000;
  const sizeOf = ({ system, tools, messages }: ModelRequest) => estimateTokens([system, tools, messages]);
  const prints = (n: number) => uses('run_command', { command: `seq ${n}000 ${n}900` });
  const script = [
    writesTest,
    addsOne,
    editsTo(ROUNDED_UP),
    ...[1, 2, 3, 4, 5, 6].map(prints),
    submitsFix('It rounds down.'),
  ];

  it.each([
    ['is known', { contextTokens: CONTEXT }],
    ['shows only in refusals', {}],
  ])('starts anew from the issue, the test, the hypotheses and the edits, where its size %s', async (_, known) => {
    const replies: Reply[] = [...script];
    const taken: ModelRequest[] = [];
    const server: Turn = (request) => {
      if (sizeOf(request) + request.maxOutputTokens > CONTEXT) return fails(ContextOverflow)();
      taken.push(request);
      return { ...replies.shift(), usage: { inputTokens: sizeOf(request), outputTokens: 10 } };
    };
    const model = { ...scriptedModel(Array(40).fill(server)), ...known };
    const { ending } = await play({ model, task: { body: `\`pages 3 2\` is 1. ${'Words. '.repeat(9300)}The end.` } });

    expect(ending.outcome).toBe('verified');
    expect(openingOf(taken[0])).toMatch(/pages 3 2.*characters cut.*The end\./s);
    const summary = openingOf(taken.at(-1));
    for (const kept of ['pages 3 2', LAST_PAGE_TEST, 'The count is one too low.', ROUNDED_UP, '- run_command'])
      expect(summary).toContain(kept);
    expect(model.requests.length > taken.length).toBe(!('contextTokens' in known));
  });

  it('names the cause if not even a summary fits, and forgets that size when it is resumed', async () => {
    const { ending, events } = await play({ turns: Array(20).fill(fails(ContextOverflow)) });
    expect(ending).toMatchObject({ outcome: 'error', reason: expect.stringContaining('context is too small') });

    const { requests } = await play({ turns: [givesUp], store: resumed(events) });
    expect(requests).toMatchObject([{ maxOutputTokens: 16_000 }]);
  });
});

describe('a fallback model', () => {
  const withFallback = (turns: Turn[]) => {
    const fallback = scriptedModel([submitsFix('It rounds down.')], { name: 'other/model' });
    return { ...scriptedModel(turns), fallback };
  };

  it("takes over from a summary, with none of the first model's turns, and keeps the rest of the run", async () => {
    const model = withFallback([writesTest, editsTo(ROUNDED_UP), fails(ModelUnavailable)]);
    const { state } = await play({ model });

    expect(state.ending.outcome).toBe('verified');
    expect(model.fallback.requests).toMatchObject([{ messages: [{ text: expect.stringContaining(ROUNDED_UP) }] }]);
    expect([model.auditorRequests.length, model.fallback.auditorRequests.length]).toEqual([0, 1]);
    expect(state.messages.at(-1)?.model).toBe('other/model');
    expect(describeUsage(state)).toMatch(/^2 calls to scripted\/model and 2 calls to other\/model, /);
  });

  it.each([
    ['as they were', 'scripted/model', 'other/model'],
    ['swapped', 'other/model', 'scripted/model'],
  ])('gives way to the first model when a run that both failed resumes with the two %s', async (_, name, second) => {
    const fallback = scriptedModel([editsTo(ROUNDED_UP), fails(ModelUnavailable)], { name: 'other/model' });
    const failed = await play({ model: { ...scriptedModel([addsTest, fails(ModelUnavailable)]), fallback } });
    const model = {
      ...scriptedModel([submitsFix('It rounds down.')], { name }),
      fallback: scriptedModel([], { name: second }),
    };
    const { ending } = await play({ model, store: resumed(failed.events) });

    expect(ending.outcome).toBe('verified');
    expect(model.requests).toMatchObject([{ messages: [{ text: expect.stringContaining(ROUNDED_UP) }] }]);
    expect([...model.fallback.requests, ...model.fallback.auditorRequests]).toEqual([]);
  });

  it('is told of the review and the edits when it takes over a later attempt at a revision', async () => {
    const pullRequest = { number: 2, url: '', title: 'Count all pages', branch: 'fix', head: 'abc' };
    const revision = {
      pullRequest,
      patch: [],
      words: 'Please round up.',
      threads: [],
      discussion: [],
      failedChecks: [],
    };
    const fallback = scriptedModel([uses('answer', { reply: 'No.' })], { name: 'other/model' });
    const turns = [uses('list_files'), uses('list_files'), editsTo(ROUNDED_UP), fails(ModelUnavailable)];
    await play({
      model: { ...scriptedModel(turns), fallback },
      task: { goal: 'revise', revision },
      limits: { steps: 2 },
    });

    expect(openingOf(fallback.requests[0])).toMatch(/Please round up.*attempt 2.*<changes>/is);
  });

  it('does not hide a wrong key', async () => {
    const model = withFallback([fails(ModelUnusable)]);
    expect((await play({ model })).ending).toMatchObject({ outcome: 'error', reason: 'It failed.' });
    expect(model.fallback.requests).toEqual([]);
  });
});

describe('a model that cannot call tools', () => {
  const says = (...diffs: string[]) => ({ text: `The count rounds down.\n\n${fenced(...diffs)}` });

  it('is shown the files, and is told why its diffs failed until one holds', async () => {
    const misquoted = fixDiff(ONE_MORE).replace('$1 / $2))', '$9))');
    const turns = [fails(ToolsRefused), says(misquoted), says(TEST_DIFF, fixDiff(ONE_MORE)), says(fixDiff(ROUNDED_UP))];
    const { state, requests, toldBefore } = await play({ turns });

    expect(requests.slice(1).flatMap(({ tools }) => tools)).toEqual([]);
    expect(openingOf(requests[1])).toContain('<file>\npages() {');
    expect(toldBefore(2)).toContain('Send the whole diff again');
    expect(openingOf(requests[3])).toMatch(/failed_hypothesis.*give only the fix/s);
    expect(state).toMatchObject({
      ending: { outcome: 'verified' },
      candidates: [{}, { summary: 'The count rounds down.' }],
    });
  });

  it.each<[string, Reply, RegExp]>([
    [
      'do not apply',
      says(fixDiff(ONE_MORE).replace('$1 / $2))', '$9))')),
      /last diff got this answer: “The diff does not/,
    ],
    ['are cut off', { text: 'Well', ending: 'cut_off' }, /cut off/],
  ])('is blamed, and not the issue, for replies that %s', async (_, reply, reason) => {
    const { ending } = await play({ model: { ...scriptedModel([reply, reply, reply]), lacksTools: true } });
    expect(ending).toMatchObject({ outcome: 'unresolved', reason: expect.stringMatching(reason) });
  });

  it('is understood on a server that ignores the tools in silence', async () => {
    const { ending, toldBefore } = await play({
      turns: [{ text: 'Let me think.' }, says(TEST_DIFF + fixDiff(ROUNDED_UP))],
    });
    expect(toldBefore(1)).toContain('one unified diff');
    expect(ending.outcome).toBe('verified');
  });

  it('is not asked to sort the issue or to audit the fix', async () => {
    const model = { ...scriptedModel([says(TEST_DIFF, fixDiff(ROUNDED_UP))]), lacksTools: true };
    const { state } = await play({ model, task: { body: 'It is one short.' } });
    expect(state).toMatchObject({ ending: { outcome: 'verified' }, usage: { calls: 1 } });
  });
});

it("asks about each edit, a command's too, undoes a refused one, and passes the words on", async () => {
  const asked: string[] = [];
  const byCommand = uses('run_command', { command: 'echo more >> README.md; echo more >> test/last.test.sh' });
  const { proposals, toldBefore } = await play({
    turns: [together(addsTest, uses('run_command', { command: 'ls' }), byCommand, addsOne), roundsUp],
    async approveEdit(edit) {
      asked.push(readableDiff(edit));
      return /more|\$2 \+ 1/.test(readableDiff(edit)) ? { kind: 'refused', words: 'Round up.' } : { kind: 'approved' };
    },
  });

  expect(asked).toHaveLength(4);
  expect(asked[1]).toContain(` ${LAST_PAGE_TEST}+more`);
  expect(toldBefore(1)).toMatch(/refused this edit.*Round up\..*refused this edit.*Not run/s);
  expect(contentsOf(proposals[0]?.patch)).toEqual({
    'src/pages.sh': expect.stringContaining(ROUNDED_UP),
    'test/last.test.sh': LAST_PAGE_TEST,
  });
});
