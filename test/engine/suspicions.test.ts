import { beforeAll, describe, expect, it } from '@jest/globals';
import { PatchPilotError } from '../../src/core/errors.js';
import type { RunEvent } from '../../src/core/events.js';
import { inheritance, suspicionsOf } from '../../src/core/findings.js';
import { hashPatch, pathsOf } from '../../src/core/patch.js';
import type { ModelRequest } from '../../src/core/ports/model.js';
import {
  addsOne,
  BUGGY,
  contentsOf,
  editsTo,
  fenced,
  handsInEdgeCases,
  LAST_PAGE_TEST,
  memoryStore,
  play,
  ROUNDED_UP,
  roundsUp,
  type Scene,
  SHELL_PAGER,
  submitsFix,
  type Turn,
  textOf,
  together,
  uses,
  writes,
  writesTest,
} from '../support/engine.js';
import {
  CEIL,
  COUNTER,
  countBy,
  countsBy,
  JS_TEST,
  JS_TEST_DIFF,
  jsFixDiff,
  SPECIAL_CASE,
  writesJsTest,
} from './counter.js';

type Played = Awaited<ReturnType<typeof play>>;

/** Right for pages of two, as in the fixer's test, and wrong for the auditor's pages of three. */
const NARROW = '$1 / $2 + $1 % $2';
const fixesNarrowly = together(editsTo(NARROW), submitsFix('The remainder is lost.'));
const disagrees = handsInEdgeCases({ 'test/edge.test.sh': '[ "$(pages 5 3)" = 2 ]\n' });
const pagesBy = (expression: string) => SHELL_PAGER['src/pages.sh'].replace(BUGGY, () => expression);
const rewritesTo = (expression: string) => together(writes('src/pages.sh', pagesBy(expression)), submitsFix('Again.'));
const insists = submitsFix('The doubt is wrong.');
const givesUp = uses('give_up', { reason: 'I am stuck.' });
const looks = uses('run_command', { command: 'cat src/pages.sh; ls test' });
const outage = new PatchPilotError('model_failed', 'The provider is down.', 'Retry.');

const proposed = ({ proposals }: Played, path = 'src/pages.sh') =>
  proposals.map(({ isDraft, patch }) => ({ isDraft, source: contentsOf(patch)[path] }));
const suspicionsIn = ({ state }: Played) =>
  state.candidates.map((tried) => suspicionsOf(tried).map(({ code }) => code));
const NARROW_DRAFT = [{ isDraft: true, source: pagesBy(NARROW) }];

describe("a suspicion on the model's fix", () => {
  it('sends it back once, still in the workspace, and then stands in a draft that says so', async () => {
    const played = await play({
      ...COUNTER,
      turns: [writesJsTest, countsBy(SPECIAL_CASE), uses('read_file', { path: 'src/count.js' }), insists],
    });
    expect(played.toldBefore(2)).toMatch(/doubts it.*special_cased_input.*test is frozen.*attempt 2 of 3/s);
    expect(played.toldBefore(3)).toContain(SPECIAL_CASE);
    expect(suspicionsIn(played)).toEqual([['special_cased_input'], ['special_cased_input']]);
    expect(proposed(played, 'src/count.js')).toEqual([{ isDraft: true, source: countBy(SPECIAL_CASE) }]);
    expect(played.proposals[0]?.body('c0ffee')).toContain('special_cased_input');
    expect(played.ending).toMatchObject({ outcome: 'verified', reason: expect.stringContaining('look closely') });
  });

  it('is answered by a better test, if it is about the test', async () => {
    const reads = "require('node:assert').match(require('node:fs').readFileSync('src/count.js', 'utf8'), /ceil/);\n";
    const played = await play({
      ...COUNTER,
      turns: [
        together(writes('test/text.test.js', reads), uses('submit_test')),
        countsBy(CEIL),
        uses('withdraw_test', { reason: 'It runs nothing.' }),
        writesJsTest,
        countsBy(CEIL),
      ],
    });
    expect(suspicionsIn(played)).toEqual([['text_only_test'], []]);
    expect(played.proposals.map(({ isDraft, patch }) => [isDraft, contentsOf(patch)])).toEqual([
      [false, { 'src/count.js': countBy(CEIL), 'test/last.test.js': JS_TEST }],
    ]);
  });

  it('does not bring back a withdrawn test in a later attempt', async () => {
    const another = together(writes('test/other.test.sh', LAST_PAGE_TEST), uses('submit_test'));
    const withdraws = uses('withdraw_test', { reason: 'Too weak.' });
    const { toldBefore } = await play({
      turns: [writesTest, fixesNarrowly, withdraws, another, looks, looks, looks, givesUp],
      auditorTurns: [disagrees],
      limits: { steps: 2, attempts: 4 },
    });
    expect(toldBefore(6)).toContain('clean again');
    expect(toldBefore(7)).toMatch(/\(\(\$1 \/ \$2\)\).*full\.test\.sh\nother\.test\.sh/s);
  });
});

describe('a suspect fix', () => {
  const playOn = (later: Turn[], scene: Scene = {}) =>
    play({ turns: [writesTest, fixesNarrowly, ...later], auditorTurns: [disagrees], ...scene });
  const costly = { ...looks, usage: { inputTokens: 1e6, outputTokens: 0 } };

  it.each<[string, Turn[], Scene?]>([
    ['no attempt is left', [], { limits: { attempts: 1 } }],
    ['the later attempts fail', [rewritesTo('0'), addsOne]],
    ['the model gives up', [givesUp]],
    ['the tokens are used up', [costly]],
    ['the provider fails', [() => Promise.reject(outage)]],
  ])('is handed over as a draft when %s', async (_, later, scene = {}) => {
    const played = await playOn(later, scene);
    expect(played.requests).toHaveLength(2 + later.length);
    expect([played.ending.outcome, proposed(played)]).toEqual(['verified', NARROW_DRAFT]);
  });

  it('is handed over when the proof of the next one breaks off', async () => {
    const lost = new PatchPilotError('sandbox_lost', 'The sandbox is gone.', 'Retry.');
    const played = await playOn([rewritesTo(ROUNDED_UP)], {
      onEvent({ type }, { candidates }) {
        if (type === 'command_ran' && candidates.length === 2) throw lost;
      },
    });
    expect([played.ending.outcome, proposed(played), played.errors]).toEqual(['verified', NARROW_DRAFT, [lost]]);
  });

  it('is handed over when the time is up', async () => {
    const { events } = await playOn([givesUp]);
    const judged = events.slice(0, events.findIndex(({ type }) => type === 'candidate_judged') + 1);
    const hurried = (event: RunEvent) =>
      event.type === 'run_started' ? { ...event, limits: { ...event.limits, runTimeoutMs: 1 } } : event;
    const played = await play({
      store: memoryStore(judged.map(hurried)),
      turns: [uses('run_command', { command: 'sleep 100' })],
    });
    expect([played.ending.outcome, proposed(played), played.errors]).toEqual(['verified', NARROW_DRAFT, []]);
  });

  it('is not handed over when the run is cancelled', async () => {
    const controller = new AbortController();
    const { ending, proposals } = await playOn([], {
      signal: controller.signal,
      onEvent: (_, { attempts }) => void (attempts === 2 && controller.abort()),
    });
    expect([ending.outcome, proposals]).toEqual(['cancelled', []]);
  });

  it('stays a draft when later runs prove it again', async () => {
    const publisher = () => Promise.reject(new PatchPilotError('github_failed', 'GitHub is down.', 'Retry.'));
    const first = await playOn([insists], { publisher });
    const second = await play({ task: inheritance(first.state), turns: [], publisher });
    const third = await play({ task: inheritance(second.state), turns: [] });
    expect([proposed(third), third.state.usage.calls]).toEqual([NARROW_DRAFT, 0]);
  });
});

describe('a quoted diff under suspicion', () => {
  const [suspect, clean] = [jsFixDiff(SPECIAL_CASE) + JS_TEST_DIFF, jsFixDiff(CEIL) + JS_TEST_DIFF];

  it.each<[string, string[], Turn[] | undefined, string, number]>([
    ['gives way to a clean one, with no model call', [suspect, clean], [], CEIL, 0],
    ["gives way to the model's clean fix", [suspect], [countsBy(CEIL)], CEIL, 2],
    ['is a draft where there is no model', [suspect], undefined, SPECIAL_CASE, 0],
  ])('%s', async (_, diffs, turns, body, calls) => {
    const played = await play({ ...COUNTER, task: { body: fenced(...diffs) }, turns });
    expect(proposed(played, 'src/count.js')).toEqual([{ isDraft: body === SPECIAL_CASE, source: countBy(body) }]);
    expect(played.state.usage.calls).toBe(calls);
  });
});

describe('the second conversation', () => {
  it('sees the issue and the base, and nothing of the fix, its test or its author', async () => {
    const { auditorRequests } = await play({
      turns: [writesTest, { ...fixesNarrowly, text: 'Thinking aloud.' }],
      auditorTurns: [uses('run_command', { command: 'grep -r . .' }), handsInEdgeCases({})],
    });
    const seen = JSON.stringify(auditorRequests);
    for (const known of ['The last page is missing', `((${BUGGY}))`, 'pages 4 2']) expect(seen).toContain(known);
    for (const secret of [NARROW, 'last.test.sh', 'remainder', 'Thinking']) expect(seen).not.toContain(secret);
  });

  it('is asked once, and its failing test goes back once and then stands', async () => {
    const played = await play({ turns: [writesTest, fixesNarrowly, looks, insists], auditorTurns: [disagrees] });
    expect(played.toldBefore(2)).toMatch(/audit_disagrees.*FAILED test\/edge\.test\.sh/s);
    expect(played.toldBefore(3)).not.toContain('edge');
    expect(suspicionsIn(played)).toEqual([['audit_disagrees'], ['audit_disagrees']]);
    expect([proposed(played), played.auditorRequests.length]).toEqual([NARROW_DRAFT, 1]);
  });

  it('agrees with a mended fix, which is no draft and holds none of its tests', async () => {
    const played = await play({
      turns: [writesTest, fixesNarrowly, rewritesTo(ROUNDED_UP)],
      auditorTurns: [disagrees],
    });
    expect(proposed(played)).toEqual([{ isDraft: false, source: pagesBy(ROUNDED_UP) }]);
    expect(pathsOf(played.proposals[0]?.patch ?? [])).toEqual(['src/pages.sh', 'test/last.test.sh']);
    expect(played.state.candidates[1]?.verdict?.secondOpinion).toEqual({ passed: 1, of: 1 });
    expect(played.ending.reason).not.toContain('look closely');
  });

  it('is not asked about a fix that is rejected', async () => {
    const { auditorRequests } = await play({ turns: [writesTest, addsOne, givesUp] });
    expect(auditorRequests).toEqual([]);
  });

  it("has six steps, whatever the fixer's limit", async () => {
    const played = await play({
      turns: [writesTest, roundsUp],
      auditorTurns: [...'abcdefg'].map((pattern) => uses('search', { pattern })),
      limits: { steps: 1 },
    });
    expect(played.auditorRequests).toHaveLength(6);
    expect(played.state).toMatchObject({ stepsUsed: 1, usage: { calls: 8 }, ending: { outcome: 'verified' } });
  });

  it('may hand in only new test files', async () => {
    const paths = ['test/full.test.sh', 'src/more.sh', 'test/run.sh/a.test.sh', '../a.test.sh'];
    const { auditorRequests, state } = await play({
      turns: [writesTest, roundsUp],
      auditorTurns: [together(...paths.map((path) => handsInEdgeCases({ [path]: 'false\n' }))), handsInEdgeCases({})],
    });
    expect(auditorRequests[1]?.messages.slice(2).map(textOf)).toEqual(
      ['exists', 'not named or placed as a test', 'under a file', 'outside'].map((why) => expect.stringContaining(why)),
    );
    expect(state.secondOpinion).toEqual([]);
  });

  it('changes nothing when its provider fails', async () => {
    const played = await play({ turns: [writesTest, roundsUp], auditorTurns: [() => Promise.reject(outage)] });
    expect([proposed(played), played.errors]).toEqual([[{ isDraft: false, source: pagesBy(ROUNDED_UP) }], [outage]]);
  });
});

describe('a run with a trimmed fix under suspicion', () => {
  const answer = ({ messages }: ModelRequest) => {
    const asked = textOf(messages.findLast(({ role }) => role === 'user'));
    if (asked.includes('Write the test')) return writesTest;
    return asked.includes('doubts') ? givesUp : together(writes('notes.txt', 'x\n'), fixesNarrowly);
  };
  const scene = { turns: Array<Turn>(3).fill(answer), auditorTurns: [disagrees] };
  const summaryOf = ({ state, events }: Played) => ({
    reason: state.ending.reason,
    candidates: state.candidates.map(({ patch, dropped, verdict }) => [hashPatch(patch), dropped, verdict]),
    chosen: state.chosen,
    once: ['second_opinion_written', 'candidate_trimmed', 'candidate_chosen', 'published'].map(
      (kind) => events.filter(({ type }) => type === kind).length,
    ),
  });
  let whole: Played;
  beforeAll(async () => {
    whole = await play(scene);
  });

  it.each<[string, (event: RunEvent) => boolean]>([
    ...['second_opinion_written', 'candidate_trimmed', 'candidate_judged', 'candidate_chosen', 'published'].map(
      (kind): [string, (event: RunEvent) => boolean] => [kind, ({ type }) => type === kind],
    ),
    [
      "the auditor's reply",
      (e) => e.type === 'message_added' && e.conversation === 'auditor' && e.message.role === 'assistant',
    ],
  ])('comes to the same end from %s', async (_, isLast) => {
    expect(summaryOf(whole)).toMatchObject({ chosen: 1, once: [1, 1, 1, 1] });
    const log = whole.events.slice(0, whole.events.findIndex(isLast) + 1);
    const resumed = await play({ ...scene, store: memoryStore(log) });
    expect(summaryOf(resumed)).toEqual(summaryOf(whole));
    expect(proposed(resumed)).toEqual(log.at(-1)?.type === 'published' ? [] : NARROW_DRAFT);
  });
});
