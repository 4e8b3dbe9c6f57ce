import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Suspension } from '../../src/core/errors.js';
import { parseEvent, type RunEvent, serializeEvent } from '../../src/core/events.js';
import type { Message } from '../../src/core/ports/model.js';
import { replay } from '../../src/core/run-state.js';
import {
  addsOne,
  contentsOf,
  editsTo,
  handsInEdgeCases,
  LAST_PAGE_TEST,
  memoryStore,
  play,
  ROUNDED_UP,
  roundsUp,
  type Scene,
  scriptedModel,
  submitsFix,
  textOf,
  together,
  uses,
  writes,
} from '../support/engine.js';

type Played = Awaited<ReturnType<typeof play>>;

const TEST_COMMAND = 'test -f "$HOME/tool" && sh test/run.sh && echo passed';
const INSTALL = 'touch "$HOME/tool"';
const tries = (...setup: string[]) => uses('try_setup', { setup, test: TEST_COMMAND });

/** Suspends the run after each of its events in turn. The model has a script for one run, so no call can be made twice. */
async function playWithBreaks({ turns = [], ...scene }: Scene) {
  const [store, model] = [memoryStore(), scriptedModel(turns, scene)];
  const seen = new Set<string>();
  let progress = 0;
  function onEvent(event: RunEvent) {
    // A step that goes on starts again, and repeats commands: one break at each kind of those will do.
    const isRepeatable = event.type === 'step_started' || event.type === 'command_ran';
    const place = `${isRepeatable ? progress : ++progress} ${event.type}`;
    if (seen.has(place)) return;
    seen.add(place);
    throw new Suspension();
  }
  const goOn = (): Promise<Played> =>
    play({ ...scene, model, store, onEvent }).catch((error) =>
      error instanceof Suspension ? goOn() : Promise.reject(error),
    );
  return { ...(await goOn()), breaks: seen.size };
}

const summaryOf = ({ state, events }: Played) => ({
  outcome: state.ending.outcome,
  usage: state.usage,
  // What the model is told holds the times that commands took.
  messages: state.messages.map(({ conversation, message }) => [
    conversation,
    message.role,
    textOf(message).replace(/\d+ s\b/g, ''),
  ]),
  candidates: state.candidates.map(({ patch, verdict }) => [contentsOf(patch), verdict?.verdict]),
  secondOpinion: contentsOf(state.secondOpinion ?? []),
  publications: events.filter(({ type }) => type === 'published').length,
  isNumberedInOrder: events.every(({ seq }, index) => seq === index + 1),
});

describe('a run that goes on from its log', () => {
  const scene = {
    task: { body: 'One page is lost.' },
    turns: [
      uses('classify', { kind: 'testable' }),
      writes('test/draft.sh', LAST_PAGE_TEST),
      together(uses('run_command', { command: 'mv test/draft.sh test/last.test.sh' }), uses('submit_test')),
      addsOne,
      together(editsTo(ROUNDED_UP), uses('run_command', { command: "echo '# Rounds up.' >> src/pages.sh" })),
      submitsFix('The count rounds down.'),
    ],
    auditorTurns: [uses('list_files'), handsInEdgeCases({ 'test/edge.test.sh': '[ "$(pages 1 2)" = 1 ]\n' })],
  } satisfies Scene;

  let whole: Played;
  const store = memoryStore();
  beforeAll(async () => {
    whole = await play({ ...scene, store });
  });
  const logUpTo = (type: RunEvent['type']) =>
    memoryStore(whole.events.slice(0, whole.events.findIndex((event) => event.type === type) + 1));

  it('reads back every event as it was written, and the state with them', () => {
    expect(whole.events.map(serializeEvent)).toEqual(store.lines);
    expect(replay(whole.events)).toEqual(whole.state);
  });

  it('makes the same calls and the same patch, though it is suspended after every event', async () => {
    expect(summaryOf(whole)).toMatchObject({
      outcome: 'verified',
      usage: { calls: 8 },
      publications: 1,
      isNumberedInOrder: true,
    });
    const broken = await playWithBreaks(scene);
    expect(summaryOf(broken)).toEqual(summaryOf(whole));
    expect(broken.breaks).toBeGreaterThan(50);
  });

  it.each([
    ['finds one', [tries(), tries(INSTALL)], 'not_reproduced'],
    ['runs out of tries', [tries(), uses('try_setup'), tries(), tries(), tries()], 'setup_failed'],
  ])('does so too in a search for a set-up that %s', async (_, setupTurns, outcome) => {
    const search = { settings: { setupCommands: ['false'] }, setupTurns, turns: [uses('give_up', { reason: 'No.' })] };
    const unbroken = summaryOf(await play(search));
    expect(unbroken.outcome).toBe(outcome);
    expect(summaryOf(await playWithBreaks(search))).toEqual(unbroken);
  });

  it('briefs another model afresh', async () => {
    const model = scriptedModel([roundsUp], { name: 'another/model' });
    const { ending } = await play({ model, store: logUpTo('candidate_judged') });
    expect(ending.outcome).toBe('verified');
    expect(model.requests[0]?.messages.map(textOf)).toEqual([
      expect.stringMatching(/page is lost.*one too low.*<test>/s),
    ]);
  });

  it('ends in an error if the model is gone', async () => {
    const { ending } = await play({ store: logUpTo('reproduced') });
    expect(ending).toMatchObject({ outcome: 'error', reason: expect.stringContaining('began with a model') });
  });
});

describe('a log of version 1', () => {
  const file = new URL('../../fixtures/formats/v1/events.jsonl', import.meta.url);
  const events = readFileSync(file, 'utf8').trimEnd().split('\n').map(parseEvent);
  const fixIsWritten = events.findLastIndex(
    (event) => event.type === 'message_added' && textOf(event.message).startsWith('Replaced'),
  );
  const name = 'compatible/scripted';
  const resume = (turns: NonNullable<Scene['turns']>, ...more: Message[]) => {
    const added = more.map(
      (message, index): RunEvent => ({
        version: 1,
        seq: fixIsWritten + index + 2,
        at: '',
        type: 'message_added',
        conversation: 'fixer',
        model: name,
        message,
      }),
    );
    const store = memoryStore([...events.slice(0, fixIsWritten + 1), ...added]);
    return play({ store, model: scriptedModel(turns, { name }) });
  };

  it('goes on between two calls of a reply, with the edit of the first', async () => {
    expect((await resume([])).ending.outcome).toBe('verified');
  });

  it("goes on from a summary, since providers refuse turns that were made under another release's prompt", async () => {
    const model = scriptedModel([roundsUp], { name });
    const judged = events.findIndex(({ type }) => type === 'candidate_judged');
    const { ending } = await play({ store: memoryStore(events.slice(0, judged + 1)), model });
    expect(ending.outcome).toBe('verified');
    expect(model.requests[0]?.messages.map(textOf)).toEqual([expect.stringMatching(/one too low.*<test>/s)]);
  });

  it('does not bring back edits that the model was told are lost', async () => {
    const { ending, state } = await resume(
      [roundsUp],
      { role: 'tool', callId: 'call_4_1', text: 'The run was interrupted before this call ended.', isError: true },
      { role: 'user', text: 'The run was interrupted and the workspace was rebuilt: your changes are lost.' },
    );
    expect(ending.outcome).toBe('verified');
    expect(state.messages.map(({ message }) => textOf(message))).toContainEqual(expect.stringMatching(/^Edited /));
  });
});
